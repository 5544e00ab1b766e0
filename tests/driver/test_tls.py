"""Handshakes of stock OpenSSL, with the provider on one side, over the loopback interface."""

import contextlib
import json
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from montsweep.cli import main
from montsweep.overlay._handshake import connect, has_answer, serving, traced

SUITE = ["-tls1_2", "-cipher", "ECDHE-ECDSA-AES128-SHA256"]
B233 = [*SUITE, "-groups", "sect233r1"]
ALERT, HANDSHAKE = 21, 22
SERVER_KEY_EXCHANGE, CLIENT_KEY_EXCHANGE = 12, 16


def done(side):
    assert all(step.status == "ok" and step.cycles for step in side.steps), side.steps
    return sorted(step.operation for step in side.steps)


def relay(source, sink, change):
    """Passes on TLS records, and returns the kind and the first byte of each."""
    seen = []
    with contextlib.suppress(OSError), source.makefile("rb") as records:
        while len(head := records.read(5)) == 5:
            body = bytearray(records.read(int.from_bytes(head[3:], "big")))
            seen.append((head[0], body[0]))
            change(head[0], body)
            sink.sendall(head + body)
    with contextlib.suppress(OSError):
        sink.shutdown(socket.SHUT_WR)
    return seen


def handshake(pem, options, server_uses=None, client_uses=None, change=lambda kind, body: None):
    """Returns the server, the client, and the records that each has sent."""

    def stand_between(listener, port):
        with listener.accept()[0] as near, socket.create_connection(("127.0.0.1", port)) as far:
            from_client = threads.submit(relay, near, far, change)
            return relay(far, near, change), from_client.result()

    listener = socket.create_server(("127.0.0.1", 0))
    with listener, serving(pem, options, server_uses) as server, ThreadPoolExecutor(2) as threads:
        listener.settimeout(60)
        records = threads.submit(stand_between, listener, server.port)
        client = connect(listener.getsockname()[1], pem, options, client_uses)
    return server, client, *records.result()


@pytest.mark.parametrize(
    ("kernel", "curve", "options"),
    [
        ("binary_ladder", "sect233r1", B233),
        ("p256", "P-256", [*SUITE, "-groups", "P-256"]),
        ("p256", "P-256", ["-tls1_3", "-groups", "P-256"]),
    ],
    ids=["B-233", "P-256", "TLS 1.3"],
)
def test_either_side_does_ecdhe_and_ecdsa_on_the_overlay(overlays, provider, certificate, kernel, curve, options):
    ours = provider(overlays(kernel))
    server, client, *_ = handshake(certificate(curve), options, server_uses=ours)
    assert has_answer(client), server.output + client.output
    assert done(server) == ["ec_keygen", "ecdh", "ecdsa_sign"]
    server, client, *_ = handshake(certificate(curve), options, client_uses=ours)
    assert has_answer(client), server.output + client.output
    assert done(client) == ["ec_keygen", "ecdh", "ecdsa_verify"]


def test_rsa_signs_by_the_default_algorithm_and_never_wrongly(overlays, provider, certificate, monkeypatch):
    ours = provider(overlay := overlays("rsa_private", operand_bits=2048, clock_ns=10))
    server, client, *_ = handshake(certificate(2048), [], ours)
    assert has_answer(client) and "Signature type: RSA-PSS" in client.output.replace("rsa_pss", "RSA-PSS")
    assert done(server) == ["rsa_private"]
    monkeypatch.setenv("BAD_READ", offset(overlay, "y"))
    server, client, sent, _ = handshake(certificate(2048), ["-tls1_2"], ours)
    assert [step.status for step in server.steps] == ["wrong_result"]
    assert not has_answer(client) and (HANDSHAKE, SERVER_KEY_EXCHANGE) not in sent


@pytest.mark.parametrize(("key", "group"), [("P-384", "X25519"), (2048, "P-521")])
def test_all_else_stays_with_openssl(overlays, provider, certificate, key, group):
    ours = provider(overlays("binary_ladder"))
    server, client, *_ = handshake(certificate(key), ["-groups", group], ours, ours)
    assert has_answer(client) and not server.steps and not client.steps


def flip(message, at):
    def change(kind, body):
        if (kind, body[0]) == (HANDSHAKE, message):
            body[at] ^= 1

    return change


def test_a_bad_signature_ends_the_handshake(overlays, provider, certificate):
    ours, change = provider(overlays("binary_ladder")), flip(SERVER_KEY_EXCHANGE, -1)
    _, client, _, sent = handshake(certificate("sect233r1"), B233, None, ours, change)
    assert "bad signature" in client.output and done(client) == ["ecdsa_verify"]
    assert [kind for kind, _ in sent] == [HANDSHAKE, ALERT]


def test_a_point_off_the_curve_never_meets_the_secret(overlays, provider, certificate):
    ours, change = provider(overlays("binary_ladder")), flip(CLIENT_KEY_EXCHANGE, -1)
    server, client, sent, _ = handshake(certificate("sect233r1"), B233, ours, None, change)
    assert "not on curve" in server.output and done(server) == ["ec_keygen", "ecdsa_sign"]
    assert not has_answer(client) and sent[-1][0] == ALERT


def offset(overlay, argument):
    return str(json.loads((overlay / "manifest.json").read_text())["offsets"]["arguments"][argument]["offset"])


@pytest.mark.parametrize(
    ("fault", "argument", "caught_in"), [("BAD_READ", "results", "ec_keygen"), ("BAD_WRITE", "scalar", "ecdsa_sign")]
)
def test_a_wrong_point_is_never_signed_or_sent(
    overlays, provider, certificate, monkeypatch, fault, argument, caught_in
):
    monkeypatch.setenv(fault, offset(overlay := overlays("binary_ladder"), argument))
    server, client, sent, _ = handshake(certificate("sect233r1"), B233, provider(overlay))
    assert (server.steps[-1].operation, server.steps[-1].status) == (caught_in, "wrong_result")
    assert "montsweep: the accelerator gave a wrong result" in server.output and not has_answer(client)
    assert (HANDSHAKE, SERVER_KEY_EXCHANGE) not in sent and sent[-1][0] == ALERT


PYTHON_CLIENT = """
import socket, ssl, sys
context = ssl.create_default_context(cafile=sys.argv[2])
context.verify_flags &= ~ssl.VERIFY_X509_STRICT
with context.wrap_socket(socket.create_connection(("127.0.0.1", sys.argv[1])), server_hostname="localhost") as tls:
    tls.sendall(b"hello\\nCLOSE\\n")
    print(tls.recv(100).decode())
"""


def test_pythons_ssl_needs_only_the_configuration(overlays, provider, certificate):
    pem = certificate("sect233r1")
    with serving(pem, B233, None) as server, traced(provider(overlays("binary_ladder"))) as (environment, client):
        command = [sys.executable, "-c", PYTHON_CLIENT, str(server.port), pem]
        ran = subprocess.run(command, env=environment, capture_output=True, text=True, timeout=300)
        assert ran.stdout.strip() == "olleh", ran.stderr
    assert done(client) == ["ec_keygen", "ecdh", "ecdsa_verify"]


@pytest.mark.parametrize("kernel", ["binary_ladder", "p256"])
def test_the_command_prices_each_side(overlays, openssl, capsys, kernel):
    assert main(["handshake", str(overlays(kernel)), "--bus", "1000"]) == 0
    printed = capsys.readouterr().out
    rows = [line.replace(",", "").split() for line in printed.splitlines() if line[8:].startswith("handshake ")]
    assert [(row[0], row[2], row[-1]) for row in rows] == [("server", "4", "67.5"), ("client", "4", "67.5")]
    clock_ns = json.loads((overlays(kernel) / "manifest.json").read_text())["clock_ns"]
    for _, _, _, cycles, words, _, _, total_ms, _ in rows:
        assert float(total_ms) == pytest.approx(int(cycles) * clock_ns / 1e6 + int(words) / 1000, abs=0.001)
    assert "leave out all that the ARM does" in printed
