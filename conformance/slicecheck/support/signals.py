"""The signals that ask a run to stop. It still writes its results."""

import signal

_STOPS = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP") if hasattr(signal, name)]


def interrupt_on_stop() -> None:
    """They raise KeyboardInterrupt, as Ctrl-C does. One that is ignored, as under nohup, stays so."""
    for number in _STOPS:
        if signal.getsignal(number) == signal.SIG_DFL:
            signal.signal(number, signal.default_int_handler)


def ignore_stops() -> None:
    """A second signal must not cost the results."""
    for number in (signal.SIGINT, *_STOPS):
        signal.signal(number, signal.SIG_IGN)
