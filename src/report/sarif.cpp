#include "twinpu/report/sarif.h"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <algorithm>
#include <boost/algorithm/string/erase.hpp>
#include <cstring>
#include <functional>
#include <mutex>
#include <nlohmann/json.hpp>

#include "twinpu/base/settings.h"
#include "twinpu/report/source_line.h"

namespace twinpu::report::sarif {
namespace {

using Json = nlohmann::json;

Json message(std::string_view text) { return {{"text", printable(text)}}; }

const char* level(bool is_error) { return is_error ? "error" : "warning"; }

std::string escaped(std::string_view path) {
  std::string uri;
  for (const unsigned char byte : path) {
    const bool is_plain =
        byte < 0x80 && (std::isalnum(byte) != 0 || std::strchr("/-._~", byte) != nullptr);
    uri += is_plain ? std::string(1, static_cast<char>(byte)) : fmt::format("%{:02X}", byte);
  }
  return uri;
}

Json location(const isa::Site* site) {
  if (site == nullptr) return Json::object();
  // Programs in different folders may share the log, so a relative path is kept only if it leads
  // nowhere.
  namespace fs = std::filesystem;
  std::error_code ignored;
  fs::path path = site->file;
  if (fs::exists(path, ignored)) path = fs::absolute(path, ignored).lexically_normal();
  Json place;
  place["artifactLocation"]["uri"] = (path.is_absolute() ? "file://" : "") + escaped(path.native());
  if (site->line != 0) {
    const SourceLine line(*site);
    place["region"]["startLine"] = site->line;
    if (line.column() != 0) place["region"]["startColumn"] = line.column();
  }
  return {{"physicalLocation", place}};
}

Json result(const Finding& finding) {
  const KindTraits& traits = traits_of(finding.kind);
  Json made = {
      {"ruleId", traits.name},
      {"ruleIndex", &traits - all_kinds().data()},
      {"level", level(finding.is_error())},
      {"message", message(finding.message + (finding.fix.empty() ? "" : ". Fix: " + finding.fix))},
  };
  if (finding.site != nullptr) made["locations"].push_back(location(finding.site));
  for (const Note& note : finding.notes) {
    Json related = location(note.site);
    related["id"] = made["relatedLocations"].size();
    related["message"] = message(note.text);
    made["relatedLocations"].push_back(related);
  }
  return made;
}

Json document(const Json& results) {
  Json driver = {{"name", "twinpu"}, {"version", TWINPU_VERSION}};
  for (const KindTraits& traits : all_kinds()) {
    driver["rules"].push_back({{"id", traits.name},
                               {"shortDescription", message(traits.summary)},
                               {"defaultConfiguration", {{"level", level(traits.is_error)}}}});
  }
  const Json run = {
      {"tool", {{"driver", driver}}}, {"columnKind", "unicodeCodePoints"}, {"results", results}};
  return {{"version", "2.1.0"}, {"runs", Json::array({run})}};
}

Json read_results(int file) {
  std::string text(std::max<off_t>(lseek(file, 0, SEEK_END), 0), '\0');
  text.resize(std::max<ssize_t>(pread(file, text.data(), text.size(), 0), 0));
  const Json log = Json::parse(text, nullptr, /*allow_exceptions=*/false);
  const Json::json_pointer results("/runs/0/results");
  return log.contains(results) && log[results].is_array() ? log[results] : Json::array();
}

bool write_results(int file, const Json& results) {
  Json::array_t distinct;
  for (const Json& one : results) {
    if (std::ranges::count(distinct, one) == 0) distinct.push_back(one);
  }
  const std::string text = document(distinct).dump(2) + "\n";
  return pwrite(file, text.data(), text.size(), 0) == std::ssize(text) &&
         ftruncate(file, std::ssize(text)) == 0;
}

// A shared flock says that a process has the log, and a record lock that one is changing it.
void update(const std::function<void(Json& results)>& change) {
  const std::string& path = settings().report_file;
  if (path.empty()) return;
  static std::mutex mutex;
  const std::lock_guard guard(mutex);
  static const int file = ::open(path.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666);
  const auto lock = [](int command) {
    return lseek(file, 0, SEEK_SET) == 0 && TEMP_FAILURE_RETRY(lockf(file, command, 0)) == 0;
  };
  bool written = lock(F_LOCK);
  if (written) {
    static bool has_joined = false;
    const bool is_first = !has_joined && flock(file, LOCK_EX | LOCK_NB) == 0;
    if (!std::exchange(has_joined, true)) flock(file, LOCK_SH | LOCK_NB);
    Json results = is_first ? Json::array() : read_results(file);
    change(results);
    written = write_results(file, results);
  }
  if (!written)
    log(LogLevel::kError,
        fmt::format("cannot write TWINPU_REPORT='{}': {}", path, std::strerror(errno)));
  lock(F_ULOCK);
}

}  // namespace

void open() {
  update([](Json& /*results*/) {});
}

void add(const Finding& finding) {
  update([&](Json& results) { results.push_back(result(finding)); });
}

void erase_from_paths(std::string_view prefix) {
  update([&](Json& results) {
    results = Json::parse(boost::erase_all_copy(results.dump(), escaped(prefix)));
  });
}

}  // namespace twinpu::report::sarif
