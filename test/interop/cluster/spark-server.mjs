// A real Spark cluster on loopback: a Spark Connect server, and two executors that are processes of their own.
// `node spark-server.mjs FOLDER` keeps one running, which the tests use if COPPICE_SPARK_SERVER names that folder.
import { execFileSync, spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { existsSync, mkdirSync, openSync, readFileSync, writeFileSync } from 'node:fs';
import { connect } from 'node:net';
import { dirname, join, resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { closedPort } from '../s3/minio.mjs';

const PYTHON =
  process.env.COPPICE_SPARK_PYTHON ?? fileURLToPath(new URL('../../../.cache/spark/bin/python', import.meta.url));
/** These start sooner, which is all that small tables need. */
const JAVA_OPTIONS = '-XX:TieredStopAtLevel=1 -XX:+UseSerialGC';

/** Gives what Spark's monitoring API says of the application. */
export async function askSpark({ uiPort }, path) {
  const get = async (rest) => (await fetch(`http://127.0.0.1:${uiPort}/api/v1/applications${rest}`)).json();
  return get(`/${(await get(''))[0].id}/${path}`);
}

/** The cluster sees `mounted` as viewfs://lake/data, a scheme that only Hadoop has. */
export async function startSpark(folder) {
  if (!process.env.COPPICE_SPARK_PYTHON && !existsSync(PYTHON))
    throw new Error('Spark is not installed. Run .ci/run, or set COPPICE_SPARK_PYTHON to a Python that has pyspark.');
  const home = execFileSync(
    PYTHON,
    ['-c', 'import importlib.util as u; print(u.find_spec("pyspark").submodule_search_locations[0])'],
    { encoding: 'utf8' },
  ).trim();
  const java = join(dirname(PYTHON), '../lib/jvm');
  const server = {
    port: await closedPort(),
    uiPort: await closedPort(),
    token: randomUUID(),
    mounted: join(folder, 'mounted'),
  };
  mkdirSync(server.mounted, { recursive: true });
  const settings = {
    'spark.connect.grpc.binding.address': '127.0.0.1',
    'spark.connect.grpc.binding.port': server.port,
    'spark.connect.progress.reportInterval': '500ms',
    'spark.ui.liveUpdate.period': 0,
    'spark.ui.port': server.uiPort,
    'spark.driver.host': '127.0.0.1',
    'spark.master.rest.enabled': false,
    'spark.executor.extraJavaOptions': JAVA_OPTIONS,
    'spark.locality.wait': 0,
    'spark.local.dir': join(folder, 'scratch'),
    'spark.sql.shuffle.partitions': 2,
    'spark.hadoop.fs.viewfs.mounttable.lake.link./data': `file://${server.mounted}`,
    // A cluster's defaults must not change an answer.
    'spark.sql.session.timeZone': 'America/Denver',
    'spark.sql.ansi.enabled': false,
    'spark.sql.caseSensitive': true,
  };
  const args = [
    ...['--class', 'org.apache.spark.sql.connect.service.SparkConnectServer', '--master', 'local-cluster[2,1,1024]'],
    ...['--driver-memory', '2g', '--driver-java-options', JAVA_OPTIONS],
    ...Object.entries(settings).flatMap(([name, value]) => ['--conf', `${name}=${value}`]),
    'spark-internal',
  ];
  const env = {
    ...process.env,
    ...(existsSync(java) && { JAVA_HOME: java }),
    LC_ALL: 'C.UTF-8',
    SPARK_HOME: home,
    SPARK_LOCAL_IP: '127.0.0.1',
    SPARK_SCALA_VERSION: '2.13',
    SPARK_CONNECT_AUTHENTICATE_TOKEN: server.token,
  };
  const logPath = join(folder, 'spark.log');
  const log = openSync(logPath, 'w');
  const child = spawn(join(home, 'bin/spark-submit'), args, {
    cwd: folder,
    env,
    detached: true,
    stdio: ['ignore', log, log],
  });
  const exited = once(child, 'exit');
  const kill = () => child.exitCode === null && child.signalCode === null && process.kill(-child.pid, 'SIGKILL');
  process.once('exit', kill);
  while (!(await isReady(server).catch(() => false))) {
    if (child.exitCode !== null) throw new Error(`Spark did not start:\n${readFileSync(logPath, 'utf8').slice(-4000)}`);
    await sleep(500);
  }
  return { ...server, stop: () => (kill() ? exited : undefined) };
}

async function isReady(server) {
  const socket = connect(server.port, '127.0.0.1');
  await once(socket, 'connect');
  socket.destroy();
  return (await askSpark(server, 'executors')).filter(({ id }) => id !== 'driver').length === 2;
}

if (process.argv[1] === fileURLToPath(import.meta.url)) {
  const folder = resolve(process.argv[2]);
  for (const signal of ['SIGINT', 'SIGTERM']) process.once(signal, () => process.exit());
  const server = await startSpark(folder);
  writeFileSync(join(folder, 'server.json'), JSON.stringify(server));
  console.log(`sc://127.0.0.1:${server.port}/;token=${server.token}`);
}
