# Follows relay.py on the console's machine, and talks to bridge.ts in lines of JSON.
import base64
import configparser
import json
import os
import socket
import sys

from ClusterShell.Defaults import config_paths
from ClusterShell.Event import EventHandler
from ClusterShell.Topology import TopologyParser
from ClusterShell.Worker.Worker import StreamWorker


def tell(**event):
    print(json.dumps(event), flush=True)


class Console(EventHandler):
    def __init__(self, relay):
        self.relay = relay
        self.shells = {}

    def ev_read(self, worker, node, sname, msg):
        request = json.loads(msg)
        key = request['id']
        if 'node' in request:
            def output(stream, data):
                tell(id=key, stream=stream, data=base64.b64encode(data).decode())

            listener = Listener(self.shells, key, output, lambda status: tell(id=key, status=status))
            listener.open(self.relay, request['node'], request['arguments'])
        elif key in self.shells and 'data' in request:
            self.shells[key].send(base64.b64decode(request['data']))
        elif key in self.shells:
            self.shells[key].send_eof()

    def ev_close(self, worker, timedout):
        worker.task.abort()


def load_topology(file):
    """Gives the root's name and the tree. A machine that the file does not name takes the place of its root."""
    candidates = [file] if file else config_paths('topology.conf')
    found = [path for path in candidates if os.path.isfile(path)]
    if not found:
        sys.exit('%s: no such file' % candidates[0])
    try:
        parser = TopologyParser(found[-1])
        routes = parser.graph._routing
        here = socket.gethostname().split('.')[0]
        root = here if here in routes.aggregated_src else next(iter(routes.aggregated_src - routes.aggregated_dst))
        return root, parser.tree(root)
    except Exception as error:
        sys.exit('%s: not a topology file: %s' % (found[-1], ' '.join(str(error).split()) or 'it has no root'))


def main(gateway_command, topology_file, *ssh_options):
    task = task_self()
    settings = configparser.ConfigParser(interpolation=None)
    settings.read(config_paths('clush.conf'))
    for name in ('ssh_user', 'ssh_path', 'ssh_options'):
        task.set_info(name, settings.get('Main', name, fallback=None))
    task.set_info('connect_timeout', settings.getfloat('Main', 'connect_timeout', fallback=10))
    root, task.topology = load_topology(topology_file)

    requests = StreamWorker(handler=Console(Relay(root, gateway_command, list(ssh_options))))
    requests.set_reader('requests', sys.stdin)
    task.schedule(requests)
    task.resume()


main(*sys.argv[1:])
