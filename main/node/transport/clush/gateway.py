# Follows relay.py on a gateway: ClusterShell's gateway, with each message going to the shell that it is for.
from ClusterShell import Gateway


class ShellGateway(Gateway.GatewayChannel):
    relay = None
    shells = {}

    def recv_ctl(self, msg):
        if msg.action == 'shell':
            self.open(msg.srcid, msg.target, msg.data_decode())
        elif msg.srcid in self.shells and msg.action == 'write':
            self.shells[msg.srcid].send(msg.data_decode()['buf'])
        elif msg.srcid in self.shells:
            self.shells[msg.srcid].send_eof()
        self._ack(msg)

    def open(self, key, node, request):
        if self.relay is None:
            self.task._info.update(request['taskinfo'])
            self.relay = Relay(self.nodename, request['invoke_gateway'], [])

        def output(stream, data):
            self.send((StdOutMessage if stream == 'stdout' else StdErrMessage)(node, data, key))

        listener = Listener(self.shells, key, output, lambda status: self.send(RetcodeMessage(node, status, key)))
        listener.open(self.relay, node, request['cmd'])


Gateway.GatewayChannel = ShellGateway
Gateway.gateway_main()
