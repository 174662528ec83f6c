#include <boost/algorithm/string/erase.hpp>
#include <chrono>
#include <fstream>

#include "twinpu/base/error.h"
#include "twinpu/base/settings.h"
#include "twinpu/cli/dialects.h"
#include "twinpu/cli/process.h"
#include "twinpu/cli/test/case.h"
#include "twinpu/report/sarif.h"

namespace twinpu::cli {
namespace {

namespace fs = std::filesystem;
using Clock = std::chrono::steady_clock;

constexpr std::size_t kMostOutput = std::size_t{4} << 20;

// Scripts written for a card's container activate a Python environment that they do not use.
constexpr const char* kShellStartUp = R"(source() {
  [[ $1 == */activate && ! -e $1 ]] || builtin source "$@"
}
.() { source "$@"; }
)";

// A private copy of the folder, among links to all that is around it, so that ../ still works.
fs::path mirror(const fs::path& folder, const fs::path& root) {
  fs::path real = folder.root_path();
  fs::path copy = root;
  for (const fs::path& name : folder.relative_path()) {
    fs::create_directory(copy);
    for (const fs::directory_entry& entry :
         fs::directory_iterator(real, fs::directory_options::skip_permission_denied)) {
      if (entry.path().filename() != name)
        fs::create_symlink(entry, copy / entry.path().filename());
    }
    real /= name;
    copy /= name;
  }
  fs::create_directory(copy);
  for (fs::recursive_directory_iterator entry(folder), end; entry != end; ++entry) {
    const fs::path target = copy / entry->path().lexically_relative(folder);
    if (entry->path() == folder / "build" || entry->path().filename() == ".git" ||
        entry->path() == root.parent_path()) {
      entry.disable_recursion_pending();
    } else if (entry->is_symlink()) {
      fs::copy_symlink(*entry, target);
    } else if (entry->is_directory()) {
      fs::create_directory(target);
    } else if (entry->is_regular_file()) {
      fs::copy_file(*entry, target);
      fs::permissions(target, fs::perms::owner_write, fs::perm_options::add);
    }
  }
  return copy;
}

// Its start and end, if it is very long.
std::string read_output(const fs::path& file) {
  const std::uintmax_t size = fs::file_size(file);
  if (size <= kMostOutput) return read_file(file);
  std::string text(kMostOutput, '\0');
  std::ifstream stream(file);
  constexpr std::streamsize kHalf = kMostOutput / 2;
  stream.read(text.data(), kHalf).seekg(-kHalf, std::ios::end).read(&text[kHalf], kHalf);
  return text.insert(kHalf, "\n[...]\n");
}

void run_steps(const Case& test, Clock::time_point deadline, Result& result) {
  const ScratchFolder scratch(fs::temp_directory_path());
  const fs::path folder = mirror(test.folder, scratch.path() / "root") / test.working_folder;
  fs::create_directories(folder);
  std::ofstream(scratch.path() / "start-up") << kShellStartUp;

  std::vector<std::string> setting = {"env", "-C", folder,
                                      "BASH_ENV=" + (scratch.path() / "start-up").string()};
  for (const auto& [name, value, is_list] : sdk_variables()) {
    const std::string before = is_list ? environment(name.c_str()).value_or("") : "";
    setting.push_back(fmt::format("{}={}{}{}", name, value, before.empty() ? "" : ":", before));
  }
  setting.push_back("TWINPU_REPORT=" + settings().report_file);
  setting.insert(setting.end(), test.variables.begin(), test.variables.end());

  for (const Step& step : test.steps) {
    const double left =
        std::max(0.01, std::chrono::duration<double>(deadline - Clock::now()).count());
    // timeout ends the whole group of processes, also when twinpu itself is interrupted. Its
    // SIGINT has a program say where its kernels are.
    std::vector<std::string> command = {"setpriv",           "--pdeathsig",  "TERM",
                                        "timeout",           "--signal=INT", "--kill-after=2",
                                        std::to_string(left)};
    command.insert(command.end(), setting.begin(), setting.end());
    command.insert(command.end(), step.command.begin(), step.command.end());
    const fs::path log = scratch.path() / "output";
    fs::remove(log);
    const int status = run_process(command, log, true);
    // Messages should name the user's files, not their copies.
    const std::string copies = scratch.path() / "root";
    const std::string output = boost::erase_all_copy(read_output(log), copies);
    report::sarif::erase_from_paths(copies);
    result.output += output;
    if (status != 0 && Clock::now() >= deadline) {
      result.verdict = Verdict::kTimeout;
      result.detail = "in " + step.command.back() + places_of_cores(output);
      return;
    }
    judge(step, status, output, result);
    if (result.failed() || result.verdict == Verdict::kSkipped) return;
  }
}

}  // namespace

Result execute(const Case& test, unsigned seconds) {
  const Clock::time_point start = Clock::now();
  Result result;
  try {
    run_steps(test, start + std::chrono::seconds(seconds), result);
    compare_with_readme(test, result);
  } catch (const std::exception& error) {
    result.verdict = Verdict::kConfigureError;
    result.detail = error.what();
  }
  result.seconds = std::chrono::duration<double>(Clock::now() - start).count();
  return result;
}

}  // namespace twinpu::cli
