#include "twinpu/report/source_line.h"

#include <fmt/format.h>

#include <algorithm>
#include <boost/algorithm/string/replace.hpp>
#include <boost/algorithm/string/trim.hpp>
#include <boost/nowide/utf/convert.hpp>
#include <filesystem>
#include <fstream>

namespace twinpu::report {
namespace {

constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";
constexpr std::size_t kMostOnEachSide = 120;

bool is_control(char32_t letter) {
  const auto within = [&](char32_t first, char32_t last) {
    return letter >= first && letter <= last;
  };
  // The last two ranges break lines or turn the direction of the text.
  return (letter < ' ' && letter != '\t') || within(0x7F, 0x9F) || within(0x2028, 0x202E) ||
         within(0x2066, 0x2069);
}

std::u32string decode(std::string_view text) {
  auto letters =
      boost::nowide::utf::convert_string<char32_t>(text.data(), text.data() + text.size());
  std::ranges::replace_if(letters, is_control, U'\uFFFD');
  return letters;
}

std::string encode(std::u32string_view letters) {
  return boost::nowide::utf::convert_string<char>(letters.data(), letters.data() + letters.size());
}

// The columns that text takes in a terminal: fmt pads by that measure.
std::size_t width_of(std::string_view text) {
  const std::size_t field = 2 * text.size();
  return field - (fmt::formatted_size("{:{}}", text, field) - text.size());
}

// For sites that the compiler did not make, such as a launch's.
std::string read_line(const isa::Site& site) {
  std::error_code ignored;
  if (!std::filesystem::is_regular_file(site.file, ignored)) return "";
  std::ifstream file(site.file);
  std::string line;
  for (std::uint64_t number = 0; number < site.line; ++number) {
    if (!std::getline(file, line)) return "";
  }
  return line.substr(0, line.find('\r'));
}

}  // namespace

std::string printable(std::string_view text) { return encode(decode(text)); }

SourceLine::SourceLine(const isa::Site& site)
    : number_(site.line),
      has_column_(site.column != 0),
      offset_(has_column_ ? site.column - 1 : 0),
      bytes_(site.text != nullptr ? site.text : read_line(site)) {
  if (!bytes_.starts_with(kByteOrderMark)) return;
  bytes_.erase(0, kByteOrderMark.size());
  offset_ -= std::min(offset_, kByteOrderMark.size());
}

std::size_t SourceLine::column() const {
  if (!has_column_) return 0;
  return 1 + (offset_ > bytes_.size() ? offset_ : decode(bytes_.substr(0, offset_)).size());
}

SourceLine::Halves SourceLine::cut() const {
  const std::string_view line = bytes_;
  const std::size_t middle = std::min(offset_, line.size());
  std::u32string before = decode(line.substr(0, middle));
  std::u32string after = decode(line.substr(middle));
  if (before.size() > kMostOnEachSide) before.replace(0, before.size() - kMostOnEachSide, U"...");
  if (after.size() > kMostOnEachSide) after.replace(kMostOnEachSide, after.size(), U"...");
  const auto shown = [](std::u32string_view letters) {
    return boost::replace_all_copy(encode(letters), "\t", "    ");
  };
  return {shown(before), boost::trim_right_copy(shown(after), std::locale::classic())};
}

std::string SourceLine::quote() const {
  if (bytes_.empty()) return "";
  const auto [before, after] = cut();
  const std::string number = fmt::format("{:5}", number_);
  std::string text = fmt::format("\n{} | {}{}", number, before, after);
  if (has_column_ && !after.empty())
    text += fmt::format("\n{:{}} | {:{}}^", "", number.size(), "", width_of(before));
  return text;
}

}  // namespace twinpu::report
