import io

from slicecheck.workers import frames


def test_only_the_last_of_many_waiting_messages_is_the_newest():
    written = io.BytesIO()
    for number in range(50):
        frames.send(written, (number, bytes(700)))
    pipe = io.BufferedReader(io.BytesIO(written.getvalue()), 4096)  # several messages straddle its refills
    newest = [(frames.is_newest(pipe), frames.receive(pipe)[0]) for _ in range(50)]
    assert newest == [(number == 49, number) for number in range(50)]
