import re

from typer.testing import CliRunner

from service.cli import app


def test_the_command_for_next_time_opens_the_memorys_desk():
    first = CliRunner().invoke(
        app, ["chat", "--desk", "tickets"], input="우선순위를 로그인 > 환불로 바꿔줘\n"
    )
    command = re.search(r"Next time: triage (.+)", first.output)[1].split()
    second = CliRunner().invoke(app, command, input="환불 2건, 로그인 1건\n")
    assert '"top_issue": "로그인"' in second.output
