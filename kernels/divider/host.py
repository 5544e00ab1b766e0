"""A whole division in one call."""


class Host:
    def __init__(self, device, knobs):
        self.device = device

    def moddiv(self, a, b, n):
        self.device.call(a=a, b=b, n=n)
        return self.device.read("return")[0]
