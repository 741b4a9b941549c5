"""Pure maths: Rational Speech Acts, the colour lexicon and the colour listener."""
