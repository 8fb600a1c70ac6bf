"""Carries interactive shells through a ClusterShell tree. The same code runs at the root and on each gateway.

ClusterShell parses the topology, picks routes, starts ssh and frames the messages. Its own tree worker cannot be
used: a gateway sends all input to its newest command, cannot end a command, and cuts output into lines.
"""
import resource
import time

from ClusterShell.Communication import RetcodeMessage, StdErrMessage, StdOutMessage
from ClusterShell.NodeSet import NodeSet
from ClusterShell.Propagation import PropagationChannel, PropagationTreeRouter, RouteResolvingError
from ClusterShell.Task import task_self
from ClusterShell.Worker.Ssh import SshClient, WorkerSsh
from ClusterShell.Worker.Worker import FANOUT_UNLIMITED

# In place of an exit status; bridge.ts knows them too.
GATEWAY_LOST = -1
NO_ROUTE = -2
AVOID_LOST_GATEWAY_SECONDS = 10
KEEPALIVE = ['-oServerAliveInterval=15', '-oServerAliveCountMax=3']


class Client(SshClient):
    """Its command is a list: the host and what follows it."""

    def _build_cmd(self):
        command, environment = super()._build_cmd()
        return command[:-2] + self.worker.options + self.command, environment


class Ssh(WorkerSsh):
    SHELL_CLASS = Client

    def __init__(self, relay, host, arguments, handler=None):
        self.options = relay.ssh_options + KEEPALIVE + ['-T']
        super().__init__(host, handler, command=arguments, stderr=True)
        self._fanout = FANOUT_UNLIMITED
        self._update_task_rc = False


class ByteClient(Client):
    def _handle_read(self, sname):
        self.worker.listener.output(sname, self._read(sname))


class DirectShell(Ssh):
    """The last hop. Like a `RelayedShell`, it takes `send` and `send_eof`; sending no bytes ends it."""

    SHELL_CLASS = ByteClient

    def __init__(self, relay, node, arguments, listener):
        super().__init__(relay, node, arguments)
        self.listener = listener
        relay.task.schedule(self)

    def send(self, data):
        if data:
            self.write(data)
        else:
            self.abort()
            self.listener.exit(255)

    def send_eof(self):
        self.set_write_eof()

    def _on_node_close(self, node, rc):
        self.listener.exit(rc)


class RelayedShell:
    def __init__(self, link, node, arguments, listener):
        self.link, self.node, self.listener = link, node, listener
        link.shell(node, arguments, self, None, True, link.relay.gateway_command, True)

    def send(self, data):
        self.link.write(self.node, data, self)

    def send_eof(self):
        self.link.set_write_eof(self.node, self)

    def _on_written(self, *_):
        pass


class GatewayLink(PropagationChannel):
    def __init__(self, relay, gateway):
        super().__init__(relay.task, gateway)
        self.relay = relay
        self.complaint = b'the connection ended'
        ssh = Ssh(relay, gateway, ['--', gateway, relay.gateway_command], self)
        ssh.SNAME_STDIN, ssh.SNAME_STDOUT, ssh.SNAME_STDERR = self.SNAME_WRITER, self.SNAME_READER, self.SNAME_ERROR
        relay.task.schedule(ssh)

    def send_dequeue(self):
        while self._sendq:
            super().send_dequeue()

    def recv(self, msg):
        if isinstance(msg, StdErrMessage) and msg.srcid == 0:
            self.complaint = msg.data_decode()
        elif isinstance(msg, (StdOutMessage, StdErrMessage)):
            stream = 'stderr' if isinstance(msg, StdErrMessage) else 'stdout'
            self.workers[msg.srcid].listener.output(stream, msg.data_decode())
        elif isinstance(msg, RetcodeMessage):
            self.workers.pop(msg.srcid).listener.exit(msg.retcode)
        else:
            super().recv(msg)

    def ev_close(self, worker, timedout):
        cause = b'\ngateway %s: %s\n' % (self.gateway.encode(), self.complaint)
        self.relay.lose(self.gateway, cause)
        for shell in self.workers.values():
            shell.listener.output('stderr', cause)
            shell.listener.exit(GATEWAY_LOST)


class Relay:
    """One place in the tree, and the shells that pass through it."""

    def __init__(self, name, gateway_command, ssh_options):
        self.task = task_self()
        self.name, self.gateway_command, self.ssh_options = name, gateway_command, ssh_options
        self.links = {}
        self.lost = {}
        self.last_loss = b''
        self.router = PropagationTreeRouter(name, self.task.topology)
        hard_limit = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
        if hard_limit != resource.RLIM_INFINITY:
            resource.setrlimit(resource.RLIMIT_NOFILE, (hard_limit, hard_limit))

    def open(self, node, arguments, listener):
        """Gives the shell, or None after telling the listener why there is none."""
        self.forgive_gateways()
        try:
            hop = str(next(self.router.dispatch(NodeSet(node)))[0])
        except RouteResolvingError:
            listener.output('stderr', self.last_loss)
            listener.exit(NO_ROUTE)
            return None
        if hop == node:
            return DirectShell(self, node, arguments, listener)
        if hop not in self.links:
            self.links[hop] = GatewayLink(self, hop)
        return RelayedShell(self.links[hop], node, arguments, listener)

    def lose(self, gateway, cause):
        del self.links[gateway]
        self.lost[gateway] = time.monotonic()
        self.last_loss = cause
        self.router.mark_unreachable(gateway)

    def forgive_gateways(self):
        if self.lost and time.monotonic() - max(self.lost.values()) > AVOID_LOST_GATEWAY_SECONDS:
            self.lost.clear()
            self.router = PropagationTreeRouter(self.name, self.task.topology)


class Listener:
    """Keeps a shell in `shells`, under its key, for as long as it runs."""

    def __init__(self, shells, key, output, report_exit):
        self.shells, self.key, self.output, self.report_exit = shells, key, output, report_exit

    def open(self, relay, node, arguments):
        shell = relay.open(node, arguments, self)
        if shell:
            self.shells[self.key] = shell

    def exit(self, status):
        self.shells.pop(self.key, None)
        # A shell that ends by itself just as it is told to would report twice.
        report, self.report_exit = self.report_exit, lambda _: None
        report(status)
