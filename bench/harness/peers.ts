import { execFileSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";

/** Packages that are installed together, into a folder of their own. */
export interface Installation {
  folder: string;
  packages: string[];
  install(folder: string, packages: string[]): void;
}

export interface PeerSetup {
  title: string;
  installation: Installation;
  /** A file in bench/drivers, and its arguments. */
  driver: string[];
}

const NODE: Installation = {
  folder: "peers/node",
  packages: ["mem0ai@3.3.1", "compromise@14.21.0", "natural@8.2.6", "better-sqlite3@12.11.1"],
  install: installFromNpm,
};

const PYTHON: Installation = {
  folder: "peers/python",
  packages: [
    "torch==2.13.0",
    "zikkaron==1.6.0",
    "mempalace==3.11.0",
    "sentence-transformers==6.3.0",
    "pysqlite3-binary==0.5.4.post2",
  ],
  install: installFromPyPi,
};

export const PEERS = {
  mem0: { title: "mem0", installation: NODE, driver: ["mem0.ts"] },
  zikkaron: { title: "Zikkaron", installation: PYTHON, driver: ["drive_zikkaron.py"] },
  "zikkaron-reranker": {
    title: "Zikkaron with its reranker",
    installation: PYTHON,
    driver: ["drive_zikkaron.py", "reranker"],
  },
  mempalace: { title: "MemPalace", installation: PYTHON, driver: ["drive_mempalace.py", "vector"] },
  "mempalace-union": {
    title: "MemPalace with keyword candidates",
    installation: PYTHON,
    driver: ["drive_mempalace.py", "union"],
  },
} satisfies Record<string, PeerSetup>;

export type Peer = keyof typeof PEERS;

export const PEER_PACKAGES = [...new Set(Object.values(PEERS).flatMap((peer) => peer.installation.packages))];

function installFromNpm(folder: string, packages: string[]): void {
  writeFileSync(
    join(folder, "package.json"),
    '{ "private": true, "allowScripts": { "better-sqlite3": true } }',
  );
  execFileSync("npm", ["install", "--ignore-scripts", "--legacy-peer-deps", ...packages], { cwd: folder });
  // mem0 keeps its vectors with better-sqlite3, which has no binary until its install script has run.
  execFileSync("npm", ["rebuild", "better-sqlite3"], { cwd: folder });
}

function installFromPyPi(folder: string, packages: string[]): void {
  execFileSync("python3", ["-m", "venv", folder]);
  execFileSync(join(folder, "bin/pip"), ["install", "--quiet", ...packages]);
}
