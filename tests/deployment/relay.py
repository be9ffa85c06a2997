"""A TCP relay on 127.0.0.1, through which a test watches the traffic to one of its servers, or cuts it."""

import re
import socket
import threading
from collections import Counter
from contextlib import suppress

import psutil

from tests.deployment.servers import HOST

_REQUEST = re.compile(rb"(?:^|\n)(GET|HEAD|PUT|POST|DELETE) (/\S*) HTTP/1\.1\r\n")


class Relay:
    def __init__(self, port):
        self.sent = []
        self.bytes_to_python = 0
        self.turned_away = 0
        self.is_away = False
        self.on_request = self.on_reply = lambda _data: True
        """Each sees what is about to pass. By returning false, it cuts that connection."""
        self._target = port
        self._listener = socket.create_server((HOST, 0))
        self.port = self._listener.getsockname()[1]
        self.endpoint = f"http://{HOST}:{self.port}"
        threading.Thread(target=self._accept, daemon=True).start()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.is_away = True
        _cut(self._listener)

    def requests(self):
        """The S3 requests that have passed, by kind."""
        found = (request for data in self.sent for request in _REQUEST.findall(data))
        return Counter("LIST" if b"list-type" in path else method.decode() for method, path in found)

    def _accept(self):
        with suppress(OSError):
            while True:
                threading.Thread(target=self._serve, args=(self._listener.accept()[0],), daemon=True).start()

    def _serve(self, client):
        ports = {connection.laddr.port for connection in psutil.Process().net_connections("tcp")}
        is_ours = client.getpeername()[1] in ports

        def request(data):
            self.sent.append(data)
            return self.on_request(data)

        def reply(data):
            self.bytes_to_python += len(data) * is_ours
            return self.on_reply(data)

        with client, suppress(OSError), socket.create_connection((HOST, self._target)) as server:
            back = threading.Thread(target=self._pump, args=(server, client, reply), daemon=True)
            back.start()
            self._pump(client, server, request)
            back.join()

    def _pump(self, source, sink, may_pass):
        with suppress(OSError):
            sink.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            while (data := source.recv(2**16)) and may_pass(data):
                if self.is_away:
                    self.turned_away += 1
                    break
                sink.sendall(data)
        _cut(source)
        _cut(sink)


def _cut(connection):
    with suppress(OSError):
        connection.shutdown(socket.SHUT_RDWR)
