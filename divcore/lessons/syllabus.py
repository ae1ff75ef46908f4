"""The lessons in order: the idea of each, and what to ask a class."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Lesson:
    """``idea`` and ``questions`` are Markdown."""

    idea: str
    questions: tuple[str, ...]


# A key is the lesson's button, and its name in links that teachers have handed out.
LESSONS = {
    "1 Divergence": Lesson(
        "**A divergence adds up how far the ratio of two densities strays from 1.** "
        "The function f sets the price.",
        (
            "Make the divergence 0. Is there more than one way?",
            "Switch from Hellinger to Pearson, then to total variation. Where does the area move?",
            "With Pearson, raise the SD of P step by step. Why does a mild change cost so much?",
        ),
    ),
    "2 Bandwidth": Lesson(
        "**With only samples, we must estimate the densities by smoothing.** "
        "Too little invents differences; too much hides them.",
        (
            "Go to the narrowest bandwidth and draw fresh samples. Which peaks stay put?",
            "Do the same at a wide one. The curves hardly move: does that make them right?",
            "Take more values. Does Sheather-Jones choose a narrower or a wider bandwidth?",
        ),
    ),
    "3 Shuffling": Lesson(
        "**Two samples always differ a little.** "
        "Shuffling their labels shows how much of that chance alone can give.",
        (
            "Shuffle once, several times. Why is the divergence never 0?",
            "How many shuffles do you need before p can reach 0.05? And before it settles?",
            "Set the true difference to None and draw fresh samples. Where does the line land?",
        ),
    ),
    "4 Which test": Lesson(
        "**No test is best at everything.** Each looks for its own kind of difference.",
        (
            "Guess the winner before you pick each kind. Where does the divergence test lose?",
            "With two peaks, can more values rescue the t test? Can they rescue Anderson-Darling?",
            "If you did not know the kind of difference beforehand, which test would you take?",
        ),
    ),
    "5 P-values": Lesson(
        "**When nothing differs, every p-value is equally likely.** "
        "Choosing the test after looking breaks that promise.",
        (
            "Start from one test. Is a p-value near 1 any more likely than one near 0?",
            "Add tests one by one. Why do some add many false alarms, and others hardly any?",
            "Does a stricter threshold cure it? Compare the false alarms with the threshold.",
        ),
    ),
    "6 Pairs and clusters": Lesson(
        "**Values from one subject are not independent.** The shuffles must keep them together.",
        (
            "With pairs, lower the correlation to 0. What does pairing gain or cost there?",
            "With clusters, how small a correlation is enough to spoil the test that ignores them?",
            "Take more clusters. Do the false alarms go away?",
        ),
    ),
}
