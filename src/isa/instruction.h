#pragma once

// The instruction set: plain descriptors that name no vendor. footprint.h says which bytes each
// one touches and how much work it is.

#include "twinpu/isa/instructions/control.h"
#include "twinpu/isa/instructions/folding.h"
#include "twinpu/isa/instructions/grouping.h"
#include "twinpu/isa/instructions/lanewise.h"
#include "twinpu/isa/instructions/matrix.h"
#include "twinpu/isa/instructions/moving.h"

namespace twinpu::isa {

template <class... As, class... Bs>
List<As..., Bs...> operator+(List<As...>, List<Bs...>);

using DataInstructions =
    decltype(MovingInstructions{} + LanewiseInstructions{} + FoldingInstructions{} +
             GroupingInstructions{} + MatrixInstructions{});
using Instructions = decltype(DataInstructions{} + ControlInstructions{});

enum class Opcode : uint8_t {};

// What the vendor's compiler does to order an access, beyond the program's own syncs.
enum class Order : uint8_t {
  kManual,    // nothing
  kTracked,   // it follows earlier tracked accesses of the same bytes, where chip::Ordering says so
  kBlocking,  // it starts after all earlier work of the core, and ends before any later
};

template <class Descriptor>
constexpr Opcode kOpcode = static_cast<Opcode>(Instructions::index_of<Descriptor>());

}  // namespace twinpu::isa
