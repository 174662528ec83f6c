#pragma once

#include <span>
#include <string_view>

#include "twinpu/isa/kind.h"

namespace twinpu::report {

using isa::Kind;

struct KindTraits {
  Kind kind;
  std::string_view name;
  bool is_error;
  std::string_view summary;
};

std::span<const KindTraits> all_kinds();
const KindTraits& traits_of(Kind kind);

}  // namespace twinpu::report
