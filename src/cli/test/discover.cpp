// Finds the samples under a folder, and works out from their files how each is built and run.

#include <llvm/ADT/StringExtras.h>

#include <algorithm>
#include <regex>
#include <set>

#include "twinpu/base/error.h"
#include "twinpu/chip/chip.h"
#include "twinpu/cli/process.h"
#include "twinpu/cli/test/case.h"

namespace twinpu::cli {
namespace {

namespace fs = std::filesystem;
using Strings = std::vector<std::string>;

constexpr const char* kLessonScript = "build_eval.sh";
constexpr int kMostScenarios = 200;

// The standard matcher recurses once for each character.
Strings lines_of(const fs::path& file) {
  const std::string text = read_file(file);
  Strings lines;
  for (const llvm::StringRef line : llvm::split(text, '\n'))
    lines.push_back(line.take_front(2000).trim().str());
  return lines;
}

// Group 1 of the pattern, in each line that has it.
Strings captures(const Strings& lines, const std::string& pattern) {
  const std::regex expression(pattern, std::regex::icase);
  Strings found;
  for (const std::string& line : lines) {
    if (std::smatch match; std::regex_search(line, match, expression)) found.push_back(match[1]);
  }
  return found;
}

Strings chips_among(const Strings& names, std::string_view language) {
  Strings chips;
  std::ranges::copy_if(names, std::back_inserter(chips), [&](const std::string& name) {
    return chip::find(name).language == language;
  });
  return chips;
}

// A folder with build_eval.sh, which builds and runs the .mlu file that it is given.
void add_lesson(const Case& base, const TestOptions& options, std::vector<Case>& cases) {
  std::set<std::string> programs;
  for (const fs::directory_entry& entry : fs::directory_iterator(base.folder)) {
    if (entry.path().extension() != ".mlu" || captures(lines_of(entry), R"(\b(main)\s*\()").empty())
      continue;
    programs.insert(entry.path().filename());
  }
  for (const std::string& program : programs) {
    for (const std::string& chip :
         options.chips.empty() ? Strings{""} : chips_among(options.chips, "BANG C")) {
      Case& test = cases.emplace_back(base);
      test.variant = chip.empty() ? program : program + " " + chip;
      test.variables = {"TWINPU_CHIP=" + chip};
      test.steps = {{{"bash", kLessonScript, program}, Verdict::kBadExit, true}};
    }
  }
}

// A CMake project in the ASC language, or one that compiles its kernels as it runs.
class Project {
 public:
  explicit Project(const fs::path& folder)
      : folder_(folder),
        cmake_(lines_of(folder / "CMakeLists.txt")),
        readme_(lines_of(folder / "README.md")) {}

  [[nodiscard]] bool exists() const {
    return !captures(cmake_, R"(^find_package\s*\(\s*(ASC)\b)").empty() ||
           !captures(cmake_, R"(^(acl_rtc)$|^target_link_libraries.*\bacl_rtc\b)").empty();
  }

  void add_cases(const Case& base, const TestOptions& options, std::vector<Case>& cases) const {
    const Strings variable = captures(cmake_, R"(\b(SCENARIO(_NUM)?)\b(?=[ })]))");
    for (const std::string& chip : chips()) {
      if (!options.chips.empty() && std::ranges::count(options.chips, chip) == 0) continue;
      for (const std::string& scenario :
           variable.empty() ? Strings{""} : scenarios(variable.front())) {
        for (const std::string& mode : options.modes) {
          Case& test = cases.emplace_back(base);
          test.variant =
              fmt::format("{}{}{} {}", chip, scenario.empty() ? "" : " scenario ", scenario, mode);
          test.working_folder = "build";
          test.variables = {"TWINPU_CHIP="};
          Step configure{
              {"cmake", "-DCMAKE_ASC_ARCHITECTURES=" + chip, "-DCMAKE_ASC_RUN_MODE=" + mode, ".."},
              Verdict::kConfigureError};
          if (!scenario.empty())
            configure.command.push_back(fmt::format("-D{}={}", variable.front(), scenario));
          test.steps = {configure, {{"cmake", "--build", "."}, Verdict::kCompileError}};
          add_commands(test, chip, scenario);
          if (!scenario.empty()) test.variables.push_back(variable.front() + "=" + scenario);
        }
      }
    }
  }

 private:
  // What the README's table of options gives for a variable, and then what CMakeLists.txt does.
  [[nodiscard]] Strings choices_of(const std::string& variable) const {
    Strings texts = captures(readme_, R"(^\|?\s*`?)" + variable + R"(`?\s*[|\t]([^|\t]*))");
    std::ranges::copy(captures(cmake_, variable + R"(.*(?:CACHE\s+STRING|PROPERTY\s+STRINGS)(.*))"),
                      std::back_inserter(texts));
    return texts;
  }

  [[nodiscard]] Strings chips() const {
    for (const std::string& text : choices_of("CMAKE_ASC_ARCHITECTURES")) {
      if (const Strings named = chips_in({text}); !named.empty()) return named;
      // Configuring then says that twinpu lacks it.
      if (const Strings other = captures({text}, R"((dav-\w+))"); !other.empty()) return other;
    }
    const Strings named = chips_in(cmake_);
    return named.empty() ? Strings{std::string(chip::newest("Ascend C").name)} : named;
  }

  static Strings chips_in(const Strings& lines) {
    Strings named;
    for (const chip::Chip& chip : chip::all()) {
      if (!captures(lines, fmt::format("({})", chip.name)).empty()) named.emplace_back(chip.name);
    }
    return named;
  }

  // Lists such as "1, 2" and ranges such as "`1`-`4`". With neither, the values that the
  // README assigns, or else the project's default.
  [[nodiscard]] Strings scenarios(const std::string& variable) const {
    const std::regex range(R"((?:^|[^-\w])(\d{1,3})(?:`?\s*[-~]\s*`?(\d{1,3}))?(?!\w))");
    for (const std::string& text : choices_of(variable)) {
      std::set<int> numbers;
      for (std::sregex_iterator match(text.begin(), text.end(), range), end; match != end;
           ++match) {
        const int last = std::stoi((*match)[(*match)[2].matched ? 2 : 1]);
        for (int number = std::stoi((*match)[1]); number <= std::min(last, kMostScenarios);
             ++number)
          numbers.insert(number);
      }
      Strings names;
      for (const int number : numbers) names.push_back(std::to_string(number));
      if (!names.empty()) return names;
    }
    const Strings mentioned = captures(readme_, variable + R"( *= *(\d{1,3})\b)");
    const std::set<std::string> names(mentioned.begin(), mentioned.end());
    return names.empty() ? Strings{""} : Strings(std::from_range, names);
  }

  // The README's blocks of code, with continued lines joined.
  [[nodiscard]] std::vector<Strings> blocks() const {
    std::vector<Strings> found;
    bool in_block = false;
    for (const std::string& line : readme_) {
      if (line.starts_with("```")) {
        in_block = !in_block;
        if (in_block) found.emplace_back();
      } else if (in_block && !found.back().empty() && found.back().back().ends_with('\\')) {
        found.back().back().replace(found.back().back().size() - 1, 1, line);
      } else if (in_block && !line.empty()) {
        found.back().push_back(line);
      }
    }
    return found;
  }

  static bool builds(const Strings& block) { return !captures(block, R"(\b(cmake) )").empty(); }
  static bool runs_something(const std::string& command) { return command.contains('/'); }

  // A block's variables, and its commands that run the sample's own scripts and programs. One of
  // the vendor's tools would only watch the program.
  static Strings commands_in(const Strings& block) {
    const std::regex wanted(R"(^(python3? +\.\./|\./|\w+=[-\w.]+$))");
    const std::regex watched(R"(^ms(?:op)?(?:prof|sanitizer) (?:.* )?(\./.*?)(?: +--.*)?$)");
    Strings commands;
    for (const llvm::StringRef line : block) {
      for (const llvm::StringRef part : llvm::split(line.split('#').first, ';')) {
        const std::string command = std::regex_replace(part.trim().str(), watched, "$1");
        if (std::regex_search(command, wanted) && (commands.empty() || command != commands.back()))
          commands.push_back(command);
      }
    }
    return commands;
  }

  // Those of the first block that builds and runs, and what the next that does neither shows.
  [[nodiscard]] std::pair<Strings, Strings> readme_commands() const {
    const std::vector<Strings> all = blocks();
    const auto recipe = std::ranges::find_if(all, [](const Strings& block) {
      return builds(block) && std::ranges::any_of(commands_in(block), runs_something);
    });
    if (recipe == all.end()) return {};
    const auto output = std::find_if_not(recipe, all.end(), builds);
    Strings shown = output != all.end() ? *output : Strings{};
    std::erase_if(shown, [](const std::string& line) { return line.starts_with("..."); });
    return {commands_in(*recipe), shown};
  }

  [[nodiscard]] Strings conventional_commands(bool has_scenario) const {
    Strings commands;
    if (fs::exists(folder_ / "scripts/gen_data.py")) {
      commands.push_back(
          fmt::format("python3 ../scripts/gen_data.py{}", has_scenario ? " -scenarioNum=0" : ""));
    }
    const Strings programs = captures(cmake_, R"(^add_executable\s*\(\s*([-\w]+))");
    commands.push_back("./" + (programs.empty() ? "demo" : programs.front()));
    if (fs::exists(folder_ / "scripts/verify_result.py")) {
      commands.emplace_back(
          "python3 ../scripts/verify_result.py output/output.bin output/golden.bin");
    }
    return commands;
  }

  void add_commands(Case& test, const std::string& chip, const std::string& scenario) const {
    auto [commands, shown] = readme_commands();
    test.shown_output = std::move(shown);
    if (commands.empty()) commands = conventional_commands(!scenario.empty());
    bool has_run = false;
    for (std::string command : commands) {
      command = std::regex_replace(command, std::regex(R"(dav-\d+)"), chip);
      if (!scenario.empty())
        command = std::regex_replace(
            command, std::regex(R"((-scenario\w*)[= ]\d+)", std::regex::icase), "$1=" + scenario);
      const bool is_program = command.starts_with("./");
      has_run |= is_program;
      if (!runs_something(command)) {
        test.variables.push_back(command);
      } else {
        test.steps.push_back({{"bash", "-o", "pipefail", "-c", command},
                              is_program ? Verdict::kBadExit : Verdict::kScriptError,
                              has_run || command == commands.back()});
      }
    }
  }

  fs::path folder_;
  Strings cmake_;
  Strings readme_;
};

void visit(const fs::path& folder, const TestOptions& options, std::vector<Case>& cases) {
  const fs::path shown = (folder / "").lexically_normal();
  const Case base{fs::canonical(folder), shown.has_filename() ? shown : shown.parent_path()};
  if (fs::exists(folder / kLessonScript)) add_lesson(base, options, cases);
  if (const Project project(folder); project.exists())
    return project.add_cases(base, options, cases);

  std::set<fs::path> children;
  for (const fs::directory_entry& entry :
       fs::directory_iterator(folder, fs::directory_options::skip_permission_denied)) {
    if (entry.is_symlink() || !entry.is_directory() ||
        entry.path().filename().string().starts_with('.'))
      continue;
    if (!fs::exists(entry.path() / "CMakeCache.txt")) children.insert(entry);
  }
  for (const fs::path& child : children) visit(child, options, cases);
}

}  // namespace

std::vector<Case> discover(const TestOptions& options) {
  for (const std::string& name : options.chips) (void)chip::find(name);
  std::vector<Case> cases;
  visit(options.folder, options, cases);
  if (cases.empty()) {
    throw Error(Status::kInvalidValue,
                "no samples{} under '{}': a sample is a folder with {} and .mlu programs, or with "
                "a CMakeLists.txt that calls find_package(ASC)",
                options.chips.empty() ? "" : " for those chips", options.folder.string(),
                kLessonScript);
  }
  return cases;
}

}  // namespace twinpu::cli
