#pragma once

// Instructions that work on groups of neighbours: their folds, their order, and counting.

#include "twinpu/isa/instructions/folding.h"

namespace twinpu::isa {

// A register that gets a value and where it was.
struct Found {
  uint64_t bits = 0;
  uint32_t index = 0;
};

// Folds each `group` neighbours of an outer step as a tree, or all steps into one if `group` is 0.
// The elements of a step are numbered row by row, and those that are not active take no part.
struct FoldGroups {
  Fold fold{};     // kPairwiseSum, kMax or kMin
  Type to_type{};  // a sum of integers may be wider
  Type type{};
  uint32_t group = 0;  // a power of 2
  Shape shape;
  Operand to;     // optional. The results of a step follow each other
  Operand index;  // optional, and only with one result for a step: that of the first extreme
  Operand from;
  uint8_t index_bytes = 0;
  bool fills = false;        // a group with no active element gives the neutral value, not nothing
  bool finite = false;       // each sum saturates
  Found* overall = nullptr;  // if set, it gets the extreme of all steps

  [[nodiscard]] uint64_t lanes() const { return shape.count * shape.inner; }

  [[nodiscard]] bool is_active(uint64_t lane) const {
    return !shape.masked || (shape.mask[lane / 64] >> (lane % 64) & 1) != 0;
  }

  // Those that are written.
  [[nodiscard]] Shape results() const {
    if (group == 0) return {1};
    Shape written{(lanes() + group - 1) / group, 1, shape.outer, shape.masked && !fills};
    for (uint64_t lane = 0; written.masked && lane < lanes(); ++lane)
      written.mask[0] |= uint64_t{is_active(lane)} << (lane / group);
    return written;
  }
};

// A record has a floating score in its first bytes, and a number in its last four.
constexpr uint32_t kRecordBytes = 8;

// Makes records, and puts each kLength of them in falling order. Equal scores keep their order.
struct Sort {
  static constexpr uint32_t kLength = 32;

  Type type{};
  uint64_t groups = 0;
  Pointer to;
  Pointer scores;
  Pointer numbers;
};

// Merges lists of records that are in falling order. Of equal scores, an earlier list's come first.
struct Merge {
  static constexpr int kLists = 4;

  Type type{};
  Pointer to;  // optional
  Pointer from[kLists];
  uint32_t lengths[kLists] = {};
  // If set, it stops when a list runs out, and these registers get how many each has given.
  uint16_t* taken = nullptr;

  [[nodiscard]] uint64_t total() const {
    return uint64_t{lengths[0]} + lengths[1] + lengths[2] + lengths[3];
  }
};

// Each element gets `first` plus its number, which counts inactive elements too.
struct Ramp {
  Type type{};
  Shape shape;
  Operand to;
  uint64_t first = 0;  // the bits of an element
};

using GroupingInstructions = List<FoldGroups, Sort, Merge, Ramp>;

}  // namespace twinpu::isa
