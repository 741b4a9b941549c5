from drawn_pages import Sheet, receipt


def test_a_tilted_receipt_is_answered_from_its_text(seewhy):
    receipt().image.rotate(4, expand=True, fillcolor="white").save("receipt.png")
    questions = ["What is the total?", "Is the total 17.90?", "Which shop is this from?", "Did I buy bananas?"]
    results = [seewhy.json("ask", "receipt.png", question) for question in questions]
    assert [(result["answer"], result["source"]) for result in results] == [
        (answer, "program") for answer in ("19.69", "no", "CORNER PANTRY", "yes")
    ]


def test_a_question_need_not_use_the_words_of_the_label(seewhy):
    sheet = Sheet(760, 300).write(30, 20, "Boreas Air", 30).write(520, 28, "BOARDING PASS")
    for top, labels, values in (
        (100, "PASSENGER|FLIGHT|DEPARTS", "Mara Quist|BR 482|14:00"),
        (190, "GATE|SEAT|PNR", "D9|23F|X4TLM9"),
    ):
        sheet.table(top, (30, 300, 520), labels, size=14, fill="gray").table(top + 22, (30, 300, 520), values, size=24)
    sheet.saved("pass.png")
    questions = ["Where am I sitting?", "When does the plane take off?", "Who is travelling?"]
    results = [seewhy.json("ask", "pass.png", question) for question in questions]
    assert [(result["answer"], result["source"]) for result in results] == [
        (answer, "program") for answer in ("23F", "14:00", "Mara Quist")
    ]


def test_boxes_that_hold_one_letter_each_are_read_as_a_word(seewhy):
    sheet = Sheet(760, 300).write(30, 20, "Parking permit application", 28)
    for top, label, value in ((100, "Surname", "OLIVEIRA"), (170, "Permit number", "41170563")):
        sheet.write(30, top + 8, label, 20)
        for place, letter in enumerate(value.ljust(12)):
            sheet.draw.rectangle((220 + 36 * place, top, 256 + 36 * place, top + 40), outline="black")
            sheet.draw.text((238 + 36 * place, top + 20), letter, "navy", anchor="mm", font_size=24)
    sheet.saved("form.png")
    questions = ["What is the surname?", "What is the permit number?"]
    assert [seewhy.json("ask", "form.png", question)["answer"] for question in questions] == ["OLIVEIRA", "41170563"]


def test_a_message_is_read_for_what_it_says_and_for_what_it_does_not(seewhy):
    sheet = Sheet(760, 300).write(30, 20, "Lakeside cabin", 30)
    for place, line in enumerate(("Your host is Ines Moreau.", "The network is Heron5G, password mossyoak.")):
        sheet.write(30, 100 + 40 * place, line, 22)
    sheet.write(30, 180, "Please leave by 10:30 on Sunday.", 22).write(30, 220, "Bins go out on Friday.", 22)
    sheet.saved("note.png")
    assert seewhy("ask", "note.png", "What do I type in as the wifi password?").stdout == "mossyoak\n"
    program = "def execute_command(image):\n    return ImagePatch(image).read_answer('What is the fax number?')\n"
    assert "no words on the page" in seewhy("run", "-", "note.png", input=program, status=1).stderr
