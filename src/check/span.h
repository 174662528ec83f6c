#pragma once

#include <cstdint>
#include <optional>

namespace twinpu::check {

struct Range {
  std::uintptr_t begin = 0;
  std::uintptr_t end = 0;
};

// `count` runs of `bytes`, at rising addresses with gaps between them.
struct Span {
  std::uintptr_t begin = 0;
  std::uint64_t bytes = 0;
  std::uint64_t count = 1;
  std::uint64_t stride = 0;

  bool operator==(const Span&) const = default;
  [[nodiscard]] std::uintptr_t end() const { return begin + ((count - 1) * stride) + bytes; }
};

}  // namespace twinpu::check
