"""The host pads the message. Each block takes a call, and the state stays in the fabric between them."""

import struct

FIRST_STATE = 0x6A09E667_BB67AE85_3C6EF372_A54FF53A_510E527F_9B05688C_1F83D9AB_5BE0CD19


class Host:
    def __init__(self, device, knobs):
        self.device = device

    def sha256(self, message):
        padded = message + b"\x80" + bytes((55 - len(message)) % 64) + (8 * len(message)).to_bytes(8, "big")
        self.device.write("state", [FIRST_STATE])
        for block in struct.iter_unpack(">16I", padded):
            self.device.write("block", block)
            self.device.call()
        return self.device.read("state")[0].to_bytes(32, "big")
