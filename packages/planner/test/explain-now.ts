import { atOnce } from '@coppice/core';
import { describeScans, explainInSteps } from '../src/index.ts';

export const explain = (query, mode, profile?) => atOnce(explainInSteps(query, describeScans(query), mode, profile));
