"""The dialects' compilers beside a plain C++ compiler."""

from functools import partial

from harness import Workshop, compare, heading, median_seconds, run

SAMPLES = {
    "BANG C": "../Experiments/01_vecadd/vecadd.mlu",
    "Ascend C": "../examples/reg_move/move_reg_scenario_2.asc",
}


def plain_program(lines: int) -> str:
    """Small functions and a main that prints what they give, with <iostream> its only header."""
    count = lines // 6
    functions = "".join(
        f"int step{i}(int n) {{\n  int sum = 0;\n"
        f"  while (n > {i}) sum += n-- % {i + 2};\n  return sum;\n}}\n"
        for i in range(count)
    )
    calls = "".join(f"  std::cout << step{i}(argc);\n" for i in range(count))
    return f"#include <iostream>\n{functions}int main(int argc, char**) {{\n{calls}}}\n"


def report(workshop: Workshop) -> None:
    plain = workshop.folder / "plain.cpp"
    plain.write_text(plain_program(150))
    baseline = partial(run, ["clang++-22", "-O3", plain, "-o", workshop.folder / "plain"])
    heading("Compile and link 150 lines", "clang++")
    for dialect, sample in SAMPLES.items():
        build = partial(workshop.build, sample)
        compare(dialect, partial(median_seconds, build, 3), partial(median_seconds, baseline, 3))
