// One file, so that Spark starts once for all of these.
import './answers.ts';
import './plans.ts';
import './writes.ts';
import './offload.ts';
import './network.ts';
import './command.ts';
import './corpus.ts';
