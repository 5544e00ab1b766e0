"""The key is written once, and each block takes a call."""


class Host:
    def __init__(self, device, knobs):
        self.device = device

    def aes(self, key, blocks):
        self.device.write("key", [int.from_bytes(key, "big")])
        return b"".join(self.encipher(blocks[at : at + 16]) for at in range(0, len(blocks), 16))

    def encipher(self, block):
        self.device.call(block=int.from_bytes(block, "big"))
        return self.device.read("return")[0].to_bytes(16, "big")
