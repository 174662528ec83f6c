#include "twinpu/check/span.h"

namespace twinpu::check {

Span::Merge Span::merge_strided(const Span& next) {
  if (count == 1)
    return next.begin >= begin && next.end() <= end() ? Merge::kInside : Merge::kApart;
  if (next.bytes == bytes && next.begin == run(count).begin &&
      (next.count == 1 || next.stride == stride)) {
    count += next.count;
    return Merge::kGrown;
  }
  if (next.count == count && next.stride == stride && next.begin == begin + bytes &&
      bytes + next.bytes <= stride) {
    bytes += next.bytes;
    if (bytes == stride) *this = {begin, count * stride};
    return Merge::kGrown;
  }
  const bool is_inside = next.begin >= begin && next.end() <= end() && next.stride % stride == 0 &&
                         ((next.begin - begin) % stride) + next.bytes <= bytes;
  return is_inside ? Merge::kInside : Merge::kApart;
}

std::optional<Range> first_common(const Span& a, const Span& b) {
  const Range both = a.extent().within(b.extent());
  if (both.empty()) return std::nullopt;
  if (a.count > 1 && (b.count == 1 || a.stride < b.stride)) return first_common(b, a);
  const std::uint64_t first = a.run_after(both.begin);
  // With equal strides, the pattern repeats after the first whole run.
  const std::uint64_t last = a.stride == b.stride ? std::min(a.count, first + 2) : a.count;
  for (std::uint64_t i = first; i < last && a.run(i).begin < both.end; ++i) {
    const std::uint64_t j = b.run_after(a.run(i).begin);
    if (j < b.count && b.run(j).meets(a.run(i))) return b.run(j).within(a.run(i));
  }
  return std::nullopt;
}

std::span<isa::Repeat> simplify(Span& run, std::span<isa::Repeat> repeats) {
  for (isa::Repeat& repeat : repeats) {
    if (repeat.count == 1) repeat.stride = 0;
    if (repeat.stride >= 0) continue;
    run.begin += (repeat.count - 1) * repeat.stride;
    repeat.stride = -repeat.stride;
  }
  std::ranges::sort(repeats, {}, &isa::Repeat::stride);

  std::size_t kept = 0;
  for (const auto [count, signed_stride] : repeats) {
    const std::uint64_t stride = signed_stride;
    isa::Repeat* const inner = kept > 0 ? &repeats[kept - 1] : nullptr;
    if (stride <= run.bytes) {
      run.bytes += (count - 1) * stride;
    } else if (inner != nullptr && stride % inner->stride == 0 &&
               stride / inner->stride <= inner->count) {
      inner->count += (count - 1) * (stride / inner->stride);
    } else {
      repeats[kept++] = {count, signed_stride};
    }
  }
  if (kept == 0) return {};
  std::swap(*std::ranges::max_element(repeats.first(kept), {}, &isa::Repeat::count), repeats[0]);
  run.count = repeats[0].count;
  run.stride = repeats[0].stride;
  return repeats.subspan(1, kept - 1);
}

}  // namespace twinpu::check
