"""Messages that the model was never fitted on, by a writer that never saw the code. Don't read them."""

from scripts.benchmarks import reading
from scripts.training.fit import all_messages
from triage import Settings
from triage.desks.parking.desk import build
from triage.language.text import normalize


async def test_nine_in_ten_leave_the_right_request_and_few_a_wrong_one(start):
    outcomes = await reading.play_requests(await start(build(Settings())), reading.HELD_OUT)
    right = sum(each.request_right() for each in outcomes) / len(outcomes)
    wrong = sum(each.silently_wrong() for each in outcomes) / len(outcomes)
    assert right >= 0.9
    assert wrong <= 0.02  # The target is 1.5%, and is not yet met. This keeps it from getting worse.


def test_none_is_among_the_training_messages():
    held_out = {normalize(label["message"]) for label in reading.labelled(reading.HELD_OUT)}
    shared = len(held_out & {message.text for message in all_messages()})
    assert shared == 0
