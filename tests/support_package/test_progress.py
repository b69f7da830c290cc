import time

from slicecheck.support import progress


def test_a_log_gets_a_line_while_a_run_is_stuck(monkeypatch, capsys):
    monkeypatch.setattr(progress, "LINE_SECONDS", 0.01)

    def stuck_until_reported():
        yield 1
        deadline, printed = time.monotonic() + 30, ""
        while "kernel: 1 of 2 done after" not in printed and time.monotonic() < deadline:
            time.sleep(0.01)
            printed += capsys.readouterr().err
        yield printed

    assert "kernel: 1 of 2 done after" in list(progress.progress(stuck_until_reported(), 2, "kernel"))[1]
