import { execFileSync } from 'node:child_process';
import { chromium } from 'playwright-core';

/** Starts the Chromium that COPPICE_CHROMIUM names, or else the one on PATH, with none of its own network use. */
export function launchChromium() {
  const executablePath = process.env.COPPICE_CHROMIUM ?? execFileSync('which', ['chromium']).toString().trim();
  const args = [
    '--disable-gpu',
    '--disable-quic',
    '--disable-background-networking',
    '--disable-component-update',
    '--disable-sync',
  ];
  return chromium.launch({ executablePath, args });
}
