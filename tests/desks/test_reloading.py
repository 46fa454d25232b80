from tests.desks.talk import talk

DESK = 'title = "Hours"\n[specialists.hours]\nexamples = ["when are you open"]\nreply = "At nine."\n'


async def test_an_edit_reaches_a_running_conversation(desk, start, tmp_path):
    engine = await start(desk(DESK))
    before = await engine.chat("when are you open")
    (tmp_path / "own.toml").write_text(DESK.replace("nine", "ten").replace("Hours", "Times"))
    after = await engine.chat("when are you open", session_id=before.session_id)
    assert (before.answer, after.answer, engine.desks["own"].describe()["title"]) == (
        "At nine.",
        "At ten.",
        "Times",
    )


async def test_a_broken_edit_keeps_the_old_desk_and_is_logged_once_until_it_is_mended(
    desk, start, tmp_path, caplog
):
    engine = await start(desk(DESK))
    (tmp_path / "own.toml").write_text(f'{DESK}faq = "faq.csv"')
    replies = await talk(engine, "when are you open", "when are you open")
    assert [reply.answer for reply in replies] == ["At nine.", "At nine."]
    assert caplog.text.count("specialists.hours.faq") == 1
    (tmp_path / "faq.csv").write_text("Is there parking?,Behind the hall.")
    assert (await engine.chat("Is there parking?")).answer.endswith("Behind the hall.")


async def test_a_new_document_is_noticed(desk, start, tmp_path):
    (tmp_path / "notes").mkdir()
    (tmp_path / "notes/pets.md").write_text("# Pets\nNo dogs.")
    engine = await start(desk('title = "t"\n[specialists.rules]\ndocuments = "notes"'))
    (tmp_path / "notes/snacks.md").write_text("# Snacks\nOnly water.")
    assert (await engine.chat("are snacks allowed?")).answer.startswith("Only water.")
