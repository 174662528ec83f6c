// Opens, empties and closes the windows of probes.

#include "twinpu/check/probes.h"
#include "twinpu/check/wording.h"

namespace twinpu::check {
namespace {

using isa::InlineAccess;

constexpr std::uint64_t kShortestReach = 2 * kKiB;
constexpr std::uint64_t kLongestReach = 512 * kMiB;

}  // namespace

void Probes::open(const InlineAccess& access, const machine::Buffer* buffer, Range bytes,
                  std::uint64_t size) {
  std::unique_ptr<Window>& window = windows_[access.probe];
  if (!window) window = std::make_unique_for_overwrite<Window>();
  const bool was_open = !window->range.empty();
  if (window->range.holds(bytes) && probes_[access.probe].bytes == size) return;
  window->reach = was_open ? std::min(window->reach * 16, kLongestReach) : kShortestReach;

  Range range = stack();
  if (buffer != nullptr) {
    const bool writes = has(access, InlineAccess::kWrites);
    const std::uint64_t reach = writes ? kLongestReach : window->reach;
    range =
        range_of(*buffer).within({bytes.begin - std::min(reach, bytes.begin), bytes.end + reach});
    // A list of addresses keeps 31 bits of each.
    if (buffer->banks > 1 || !range.holds(bytes) || range.bytes() > INT32_MAX) return;
    const Shadow* const shadow = checker_.target_for(*buffer).shadow;
    if (!writes && shadow != nullptr) range = shadow->set_around(bytes.begin, range);
  }
  if (!range.holds(bytes)) return;

  if (!was_open) open_.push_back(access.probe);
  window->access = &access;
  window->range = range;
  window->buffer = buffer != nullptr ? *buffer : machine::Buffer{};
  window->idle = window->strays = window->swept.bytes = 0;
  window->is_quiet = buffer == nullptr;
  probes_[access.probe] = {range.begin, threads_.is_watching() ? 0 : range.bytes() - size + 1, size,
                           window->is_quiet ? nullptr : window->log.data(),
                           window->log.data() + kLogLength};
}

const Probes::Window* Probes::log(const InlineAccess& access, Range bytes) {
  const Window* const window = windows_[access.probe].get();
  isa::Probe& probe = probes_[access.probe];
  if (window == nullptr || !window->range.holds(bytes) || probe.bytes != bytes.bytes() ||
      probe.next == probe.end || (bytes.begin & (access.alignment - 1)) != 0)
    return nullptr;
  if (probe.next != nullptr) *probe.next++ = bytes.begin;
  return window;
}

void Probes::close(std::size_t index) {
  probes_[index] = {};
  windows_[index]->range = {};
}

void Probes::close_all() {
  for (const std::size_t index : open_) close(index);
  open_.clear();
}

void Probes::flush_logs(bool wakes) {
  // Closing the probes that have fallen idle keeps this quick.
  constexpr std::size_t kPatience = 8;
  std::erase_if(open_, [&](std::size_t index) {
    Window& window = *windows_[index];
    isa::Probe& probe = probes_[index];
    const bool was_used =
        !window.is_quiet && (probe.next != window.log.data() || window.swept.bytes > 0);
    if (was_used) {
      flush_swept(window);
      flush_log(window, probe);
    }
    window.idle = was_used ? 0 : window.idle + 1;
    const bool closes =
        window.is_quiet && window.buffer.bytes > 0 ? wakes : window.idle > kPatience + open_.size();
    if (closes) close(index);
    return closes;
  });
}

void Probes::flush_swept(Window& window) {
  if (window.swept.bytes > 0)
    checker_.observe_inline(use_of(*window.access), window.swept,
                            checker_.target_for(window.buffer));
  window.swept.bytes = 0;
}

void Probes::flush_log(Window& window, isa::Probe& probe) {
  // Spans shorter than this cost more than a list of addresses.
  constexpr std::size_t kShortestSpan = 16;
  const CoreChecker::Target target = checker_.target_for(window.buffer);
  const Use use = use_of(*window.access);
  const std::uint64_t bytes = used_bytes(*window.access, probe.bytes);
  std::size_t allowance = 4;
  for (std::span<const std::uintptr_t> left(window.log.data(),
                                            std::exchange(probe.next, window.log.data()));
       !left.empty();) {
    const std::uintptr_t step = left.size() > 1 ? left[1] - left[0] : 0;
    std::size_t count = 1;
    while (count < left.size() && left[count] - left[count - 1] == step) ++count;
    allowance += count / kShortestSpan;
    if (count < kShortestSpan && allowance-- == 0 && left.size() >= kShortestSpan) {
      checker_.observe_scatter(use, left, bytes, window.range, target);
      if (left.size() > kLogLength / 2) try_quiet(window);
      return;
    }
    isa::Repeat repeat{count, static_cast<std::int64_t>(step)};
    for_each_span({left[0], bytes}, {&repeat, 1},
                  [&](const Span& span) { checker_.observe_inline(use, span, target); });
    left = left.subspan(count);
  }
}

// It must have nothing left to flush.
void Probes::try_quiet(Window& window) {
  window.is_quiet =
      checker_.can_ignore(use_of(*window.access), window.range, checker_.target_for(window.buffer));
  if (window.is_quiet) probes_[window.access->probe].next = nullptr;
}

}  // namespace twinpu::check
