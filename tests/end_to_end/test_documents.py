from drawn_pages import receipt


def test_a_tilted_receipt_is_answered_from_its_text(seewhy):
    receipt().image.rotate(4, expand=True, fillcolor="white").save("receipt.png")
    questions = ["What is the total?", "Is the total 17.90?", "Which shop is this from?", "Did I buy bananas?"]
    results = [seewhy.json("ask", "receipt.png", question) for question in questions]
    assert [(result["answer"], result["source"]) for result in results] == [
        (answer, "program") for answer in ("19.69", "no", "CORNER PANTRY", "yes")
    ]
