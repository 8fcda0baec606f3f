import type { DirectoryMap } from '../map-format.ts';
import { showMap } from './map.ts';
import { Tree } from './tree.ts';

for (const host of document.querySelectorAll<HTMLElement>('.map')) {
  const map: DirectoryMap = JSON.parse(host.querySelector('script')?.textContent ?? '');
  showMap(host, new Tree(map));
}
