"""The words of walking directions. Each entry lists phrases, set apart by commas."""

VERBS = {
    "go": "go, going, walk, walking, move, moving, head, heading, proceed, continue, continuing, travel, run, advance, "
    "carry on, keep on, keep going, set off, come, hurry, return, make your way",
    "follow": "follow, stay on, stay in, keep to, stick to, use",
    "take": "take, taking, make, hang",
    "find": "find, look for, locate, enter, go into, visit, approach",
    "leave": "leave, exit",
    "stop": "stop, stopping, halt, wait, finish",
    "turn": "turn, turning, veer, bear, rotate, swing, spin",
    "face": "face, orient, look, stand, put, place yourself, position yourself",
}
STATING = (
    "should, will, is, are, was, be, it's, that's, there's, you'll, you're, you've, it'll, contains, has, have, if, "
    "you see, look at, make sure, there is, there are, there should, there will"
)
CUES = {
    "to": "to, up to, down to, over to, as far as, reach, reaches, hit, come to, get to, arrive at, meet, "
    "in front of the, outside",
    "at": "at, next to, beside, opposite, near, by",
    "past": "past, pass, passing, passed, beyond, through, cross, crossing, across, over",
    "after": "after",
    "before": "before, short of, previous to, prior to",
    "toward": "toward, towards, facing, looking, in the direction of",
    "away": "away from",
    "from": "from, out of, start at, starting at, start from, starting from, start in, begin at",
    "along": "along, down, up, on, onto, into, in, via, following",
    "with": "with, of, and, or, containing, between",
}
SUBORDINATING = {
    "until": "until, till, til, untill",
    "when": "when, as soon as, once you, once at, upon, on reaching",
    "so": "so, such that",
    "which": "which, where, whose, that has, that is",
}
DIRECTIONS = {
    "left": "left, lt, anticlockwise, counterclockwise",
    "right": "right, rt, clockwise",
    "around": "around, round, 180, u turn, about face, the other way, the opposite direction",
    "back": "back, backward, backwards",
    "north": "north, northward, northwards",
    "east": "east, eastward, eastwards",
    "south": "south, southward, southwards",
    "west": "west, westward, westwards",
}
SIDES = {
    "ahead": "in front of you, ahead of you, in front, before you",
    "behind": "behind, behind you, your back, you back, place your back, to your back, at your back",
}
SHAPES = {
    "end": "end, ends, as far as you can, as far as possible, can't go any further, cannot go any further",
    "dead end": "dead end, deadend",
    "wall": "wall",
    "corner": "corner, bend",
    "intersection": "intersection, junction, juncture, fork, intersects, intersect",
    "T junction": "t, t junction, t intersection",
    "crossroads": "crossroads, four way, 4 way",
    "long hall": "long, longer, longest",
    "short hall": "short, shorter, shortest",
    "nothing": "empty, vacant",
    "landmark": "object, item, furniture",
    "hall": "hall, floor, flooring, floored, carpet, carpeting, carpeted, tile, tiled, opening, turnoff",
}
ORDINALS = {
    1: "first, 1st, next, nearest",
    2: "second, 2nd",
    3: "third, 3rd",
    4: "fourth, 4th",
    5: "fifth, 5th",
    6: "sixth, 6th",
    7: "seventh, 7th",
    8: "eighth, 8th",
    9: "ninth, 9th",
    10: "tenth, 10th",
    -1: "last, final",
    -2: "second to last, second last, next to last, last but one",
}
TIMES = {1: "once", 2: "twice", 3: "thrice"}
MARKS = {
    "unit": "step, pace, segment, section, block, square, space, time, movement, unit, metre, meter, yard, stretch",
    "then": "then, afterwards, after that, finally, ;",
    "comma": ":",
    "straight": "straight, forward, forwards, ahead, onward, onwards",
    "far": "all the way, all of the way",
    "there": "there",
    "not": "not, don't, never, no, without, avoid, ignore, ignoring",
    "can": "can go, can only, can either, can turn",
    "label": "position, pos, number",
}
FILLERS = (
    "the, a, an, this, that, these, you, your, yourself, it, its, they, them, here, other, another, same, very, just, "
    "already, only, again, also, both, either, each, all, any, some, few, more, about, almost, "
    "immediate, immediately, directly, winding, narrow, wide, large, whole, entire, busy, quiet, adjacent, "
    "side, hand, area, spot, place, point, way, direction, portion, part, middle, top, bottom, far, distance, main, "
    "see, seen, can, able, visible, get, got, please, now, little, bit, while, for, against, as, but, degree, picture, "
    "painting, walled, destination, goal, right there, right away, right place, right here, all right, perpendicular, "
    "intersecting, current, new, bare, solid, big, small, keep, do, i, we, slowly, quickly, on the wall, on the walls"
)
"""Words that are known, and so name no missing landmark, but that say nothing by themselves."""
SAME = {
    "hall": "hallway, corridor, passage, passageway, aisle, alley, path, pathway, walkway, street, road, lane",
    "sofa": "couch, settee",
    "lift": "elevator",
    "toilet": "restroom, bathroom, washroom, lavatory, loo, wc",
    "stair": "staircase, stairway, stairwell",
    "door": "doorway",
    "fridge": "refrigerator",
    "copier": "photocopier",
    "gray": "grey",
    "wood": "wooden",
}
"""Words that are read as another, in directions and in a map's names alike."""
SAIL_NAMES = {
    "barstool": "stool, bar stool, chair",
    "chair": "chair",
    "easel": "easel, aesal, painting thing",
    "hatrack": "hat rack, coat rack, coatrack, rack, hat stand, coat hanger, hanger",
    "lamp": "lamp, light, lamp post",
    "sofa": "sofa, bench, futon, chair",
    "blue": "blue hall",
    "brick": "brick hall, red, bricked, brown brick",
    "concrete": "concrete hall, cement, gray, plain, white",
    "flower": "flowered hall, flowered, flowery, floral, pink, rose",
    "grass": "grassy hall, grassy, green",
    "gravel": "stone hall, stone, rock, rocky, black, gray, dark gray, brown stone",
    "wood": "wooden hall, brown",
    "yellow": "yellow hall, octagon, olive, hexagon, hexagonal, honeycomb, green octagon, yellow stone",
    "butterfly": "butterfly pictures, butterflies",
    "fish": "fish pictures",
    "tower": "tower pictures, eiffel",
}
"""For each value in SAIL's maps, its name and then what else people call it, having seen it rendered."""
