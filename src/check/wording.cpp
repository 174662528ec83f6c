#include "twinpu/check/wording.h"

#include <regex>

namespace twinpu::check {
namespace {

// A buffer that a kernel's call carves from a pool goes by what its statement makes: the target of
// an assignment, a variable that it declares, or the first argument of a method.
std::string name_in_source(const isa::Site& site) {
  constexpr std::size_t kLongest = 300;  // std::regex recurses for each character
  const std::string_view line = site.text != nullptr ? site.text : "";
  if (site.column == 0 || site.column > line.size() || line.size() > kLongest) return "";
  const std::string before(line.substr(0, site.column - 1));
  const std::string after(line.substr(site.column - 1));
  static const std::regex kAssigned(R"((\w+(\[\w+\])?)\s*=\s*[\w:.>-]*(template )?$)");
  static const std::regex kDeclared(R"([\w>]\s+$)");
  static const std::regex kMethod(R"(^\s*[\w.>()-]+(\.|->)$)");
  static const std::regex kFirstWord(R"(^(\w+)\s*[({])");
  static const std::regex kFirstArgument(R"(^\w+\((?:this->)?(\w+),)");
  std::smatch match;
  const bool found =
      std::regex_search(before, match, kAssigned) ||
      (std::regex_search(before, kDeclared) && std::regex_search(after, match, kFirstWord)) ||
      (std::regex_search(before, kMethod) && std::regex_search(after, match, kFirstArgument));
  return found ? match.str(1) : "";
}

std::string name_of(const machine::Buffer& buffer, const char* otherwise = "a buffer") {
  const bool is_carved = buffer.site != nullptr && buffer.space != chip::Space::kGlobal;
  const std::string name = buffer.name != nullptr ? buffer.name
                           : is_carved            ? name_in_source(*buffer.site)
                                                  : "";
  return name.empty() ? otherwise : fmt::format("'{}'", name);
}

}  // namespace

std::string describe(const machine::Buffer& buffer, const chip::Chip& chip) {
  return fmt::format("{} in {}", name_of(buffer), chip.memory(buffer.space).name);
}

std::string describe(Range bytes, const machine::Buffer& buffer, const chip::Chip& chip) {
  const std::int64_t offset = bytes.begin - address_of(buffer.begin);
  return fmt::format("bytes [{}, {}) of {} ({} bytes in {})", offset,
                     offset + static_cast<std::int64_t>(bytes.bytes()), name_of(buffer),
                     buffer.bytes * buffer.banks, chip.memory(buffer.space).name);
}

void note_buffer(report::Finding& finding, const machine::Buffer& buffer) {
  if (buffer.site == nullptr) return;
  finding.notes.push_back(
      {buffer.site, fmt::format("{} is {} here", name_of(buffer, "the buffer"),
                                *buffer.site->callee != '\0' ? "allocated" : "declared")});
}

std::string add_between(std::string_view what, const isa::Site& earlier, const isa::Site& later) {
  if (std::string_view(earlier.file) != later.file) {
    return fmt::format("add {} between {}:{} and {}:{}", what, earlier.file, earlier.line,
                       later.file, later.line);
  }
  if (earlier.line < later.line)
    return fmt::format("add {} between lines {} and {}", what, earlier.line, later.line);
  return fmt::format("add {} after line {}, before line {} next runs", what, earlier.line,
                     later.line);
}

}  // namespace twinpu::check
