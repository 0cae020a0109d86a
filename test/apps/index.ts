import { startGitea } from '../support/gitea.ts';
import { startWidgets } from '../widgets/index.ts';
import { startConsul } from './consul.ts';
import { startDjango } from './django.ts';
import { startDokuWiki } from './dokuwiki.ts';
import { startFava } from './fava.ts';
import { startIHateMoney } from './ihatemoney.ts';
import { startJupyterLab } from './jupyterlab.ts';
import { startKinto } from './kinto.ts';
import { startLektor } from './lektor.ts';
import { startMediaWiki } from './mediawiki.ts';
import { startMlflow } from './mlflow.ts';
import { startNodeRed } from './node-red.ts';
import { startPiccolo } from './piccolo.ts';
import { startPocketBase } from './pocketbase.ts';
import { startPrefect } from './prefect.ts';
import { startRabbitMq } from './rabbitmq.ts';
import { startReactAdmin } from './react-admin.ts';
import { startRedmine } from './redmine.ts';
import { startSyncthing } from './syncthing.ts';
import { startTiddlyWiki } from './tiddlywiki.ts';
import { startTrac } from './trac.ts';
import { startTryton } from './tryton.ts';
import { startWagtail } from './wagtail.ts';
import { startWordPress } from './wordpress.ts';

/** Each starts an application on loopback with fresh data, and gives its `port`, `url`, `hostUrl` and `close`. */
export const APPS = {
  gitea: startGitea,
  mediawiki: startMediaWiki,
  jupyterlab: startJupyterLab,
  'node-red': startNodeRed,
  widgets: startWidgets,
  dokuwiki: startDokuWiki,
  tryton: startTryton,
  redmine: startRedmine,
  pocketbase: startPocketBase,
  'react-admin': startReactAdmin,
  django: startDjango,
  piccolo: startPiccolo,
  tiddlywiki: startTiddlyWiki,
  mlflow: startMlflow,
  prefect: startPrefect,
  wagtail: startWagtail,
  syncthing: startSyncthing,
  rabbitmq: startRabbitMq,
  wordpress: startWordPress,
  trac: startTrac,
  fava: startFava,
  consul: startConsul,
  ihatemoney: startIHateMoney,
  lektor: startLektor,
  kinto: startKinto,
};
