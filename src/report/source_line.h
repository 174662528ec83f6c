#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "twinpu/isa/abi.h"

namespace twinpu::report {

// Valid UTF-8 that cannot steer a terminal: other bytes and control characters become U+FFFD.
std::string printable(std::string_view text);

// The user's line at a site, whatever its encoding.
class SourceLine {
 public:
  explicit SourceLine(const isa::Site& site);

  [[nodiscard]] const std::string& bytes() const { return bytes_; }
  // In code points from 1, or 0 if the site has none.
  [[nodiscard]] std::size_t column() const;
  // The part around the column and a caret, as a compiler shows them, each after a newline.
  [[nodiscard]] std::string quote() const;

 private:
  struct Halves {
    std::string before;
    std::string after;
  };
  [[nodiscard]] Halves cut() const;

  std::uint64_t number_;
  bool has_column_;
  std::size_t offset_;
  std::string bytes_;
};

}  // namespace twinpu::report
