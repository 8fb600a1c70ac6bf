import { Boxes, FlaskConical, Laptop, type LucideIcon, Server, X } from 'lucide-react';
import type { ReactElement } from 'react';
import type { Session } from '../../../shared/contract/session';
import { describeTargets } from '../../../shared/describe-targets';
import { sendOrWarn, useSend } from '../../client/send';
import { useQuery } from '../../client/use-query';
import { useCommands } from '../../state/commands';
import { openDialog } from '../../state/dialog';
import { IconButton } from '../../ui/button';
import logo from '../../ui/logo.svg';
import { Panel } from '../../ui/panel';
import { Callout, Failure, Loading } from '../../ui/states';
import { useClusterForm } from './cluster-form';
import './first-run.css';
import { OpenClusterDialog } from './open-cluster-dialog';

interface ChoiceProps {
  icon: LucideIcon;
  title: string;
  hint: string;
  onClick: () => void;
}

function Choice({ icon: Icon, title, hint, onClick }: ChoiceProps): ReactElement {
  return (
    <button type="button" className="choice row" onClick={onClick}>
      <span className="state-icon" data-tone="accent">
        <Icon />
      </span>
      <span className="grow">
        <strong className="truncate">{title}</strong>
        <span className="muted small truncate" title={hint}>
          {hint}
        </span>
      </span>
    </button>
  );
}

export function FirstRunScreen({ session }: { session: Session }): ReactElement {
  const form = useClusterForm();
  const open = useSend('session.open');
  const desktop = useQuery('desktop.state', {}).data;
  const ofSite = session.saved.filter(({ site }) => site).length;
  useCommands('Cluster', [
    { id: 'cluster.open', title: 'Open a cluster…', run: () => openDialog(<OpenClusterDialog />) },
  ]);
  if (desktop?.opening || open.pending) return <Loading>Opening the cluster…</Loading>;

  return (
    <main className="first-run">
      <div className="stack">
        <header className="row">
          <img src={logo} alt="" width={44} height={44} />
          <div>
            <h1>Rackwarden</h1>
            <p className="muted">
              Find what runs outside the scheduler, see why, and reap it. Nothing is installed on the nodes.
            </p>
          </div>
        </header>
        <Failure message={open.error ?? desktop?.openError ?? null} />
        {session.notices.map(({ key, message }) => (
          <Callout key={key}>{message}</Callout>
        ))}
        <div className="first-run-columns">
          <Panel title="Connect to your cluster" hint="over SSH, as you do in a terminal">
            <form
              className="stack"
              onSubmit={(event) => {
                event.preventDefault();
                void form.submit();
              }}
            >
              {form.fields}
              {form.submitButton}
            </form>
          </Panel>
          <div className="stack">
            <Panel title="Or look around first" flush>
              <Choice
                icon={FlaskConical}
                title="Try the demo"
                hint="A simulated cluster; nothing real is touched"
                onClick={() => void open.send({ targets: { kind: 'demo' } })}
              />
              <Choice
                icon={Laptop}
                title="Watch this machine"
                hint="Its own processes, without SSH"
                onClick={() => void open.send({ targets: { kind: 'local' } })}
              />
            </Panel>
            {session.saved.length > 0 && (
              <Panel title="Saved clusters" flush>
                <ul className="saved-clusters">
                  {ofSite > 1 && (
                    <li className="row">
                      <Choice
                        icon={Boxes}
                        title="All clusters"
                        hint={`The ${ofSite} of the site file, together`}
                        onClick={() => void open.send({ allClusters: true })}
                      />
                    </li>
                  )}
                  {session.saved.map(({ id, name, spec, site }) => (
                    <li key={id} className="row">
                      <Choice
                        icon={Server}
                        title={site?.isDefault ? `${name} (default)` : name}
                        hint={describeTargets(spec)}
                        onClick={() => void open.send({ cluster: id })}
                      />
                      {site ? (
                        <span className="muted small saved-origin" title={`${site.file}:${site.line}`}>
                          Site file
                        </span>
                      ) : (
                        <IconButton
                          icon={X}
                          label={`Forget ${name}`}
                          onClick={() => void sendOrWarn('session.forget', { id })}
                        />
                      )}
                    </li>
                  ))}
                </ul>
              </Panel>
            )}
          </div>
        </div>
      </div>
    </main>
  );
}
