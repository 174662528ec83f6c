#include "twinpu/check/probes.h"

#include "twinpu/check/bounds.h"
#include "twinpu/check/wording.h"

namespace twinpu::check {
namespace {

using isa::InlineAccess;
using machine::Buffer;

constexpr std::uint64_t kShortestReach = 2 * kKiB;
constexpr std::uint64_t kLongestReach = kGiB;
// The other lanes of a load that may overrun are often masked away, so they cause no race.
constexpr std::uint64_t kSurelyUsedBytes = 4;

bool has(const InlineAccess& access, InlineAccess::Trait trait) {
  return (access.traits & trait) != 0;
}

bool holds(Range outer, Range inner) {
  return inner.begin >= outer.begin && inner.end <= outer.end && inner.begin <= inner.end;
}

chip::Space space_of(const InlineAccess& access, const Buffer* buffer) {
  const auto wanted = static_cast<chip::Space>(access.space);
  return wanted != chip::Space::kRegister ? wanted
         : buffer != nullptr              ? buffer->space
                                          : chip::Space::kGlobal;
}

// The 64ths of `whole` that lie within `part`.
std::uint64_t mask_of(Range part, Range whole) {
  const std::uint64_t first = ceil_div((part.begin - whole.begin) * 64, whole.bytes());
  const std::uint64_t end = (part.end - whole.begin) * 64 / whole.bytes();
  return first < end ? (~std::uint64_t{0} >> (64 - (end - first))) << first : 0;
}

}  // namespace

isa::Probe* Probes::start(machine::Core& core) {
  close_all();
  core_ = &core;
  is_sweeping_ = false;
  origin_ = nullptr;
  decided_.clear();
  const std::size_t count = std::max<std::size_t>(probes_.size(), core.kernel->probe_count + 1);
  probes_.resize(count);
  windows_.resize(count);
  return probes_.data();
}

Use Probes::use_of(const InlineAccess& access) const {
  const bool writes = has(access, InlineAccess::kWrites);
  return {.site = access.site,
          .pipe = core_->running_pipe(),
          .order = has(access, InlineAccess::kTracked) ? isa::Order::kTracked : isa::Order::kManual,
          .writes = writes,
          .polls = !writes && has(access, InlineAccess::kPolls)};
}

// A core lives in its own stack, above the kernel's frames.
Range Probes::stack() const { return {address_of(__builtin_frame_address(0)), address_of(core_)}; }

const Buffer* Probes::locate(const void* base, const void* address) {
  machine::MemoryMap& memory = core_->memory();
  const Buffer* const found = memory.find({{address}});
  // The buffers of a pool touch, so only the base tells which of them is meant.
  const bool is_plain = found != nullptr && found->margin != 0 &&
                        range_of(*found).meets({address_of(address), address_of(address) + 1});
  if (is_plain || base == address) return found;
  const Buffer* const meant = memory.find({{base}});
  return meant != nullptr ? meant : memory.find({{address}});
}

bool Probes::admit(const InlineAccess& access, const Buffer* buffer, const void* address,
                   std::uint64_t bytes) {
  isa::Access wanted{
      {{address, space_of(access, buffer), static_cast<std::uint16_t>(access.alignment)}, bytes},
      has(access, InlineAccess::kWrites)};
  if (buffer != nullptr && buffer->space == chip::Space::kShared &&
      core_->launch().grid.cores == 1) {
    const report::Finding finding{
        isa::Kind::kAddressSpace, access.site,
        fmt::format("{} {}, which only a launch of whole clusters has", verb(wanted.writes),
                    describe(*buffer, core_->launch().chip))};
    if (!report::is_suppressed(finding)) throw report::Stop(finding);
  }
  if (!has(access, InlineAccess::kMayOverrun))
    return check_bounds(wanted, buffer, *core_, access.site);
  const Buffer whole = core_->memory().whole(wanted.region.start.space);
  const bool is_in_memory = whole.is_near(address);
  return check_bounds(wanted, is_in_memory ? &whole : buffer, *core_, access.site) &&
         buffer != nullptr;
}

std::uint64_t Probes::unset_mask(const InlineAccess& access, Range bytes,
                                 const CoreChecker::Target& target) {
  const chip::Chip& chip = core_->launch().chip;
  const Range inside = bytes.within(range_of(target.buffer));
  std::uint64_t mask = inside.empty() ? ~std::uint64_t{0} : ~mask_of(inside, bytes);
  if (mask != 0) origin_ = origin_for(access.site, "reads past the end of {}", target.buffer, chip);
  if (target.shadow == nullptr) return mask;
  for_each_unset(*target.shadow, inside, [&](Range unset, const Origin* origin) {
    mask |= mask_of(unset, bytes);
    origin_ =
        origin != nullptr ? origin : origin_for(access.site, kReadsUnwritten, target.buffer, chip);
  });
  // A word that is partly set is most often a bit field or a padded struct.
  return bytes.bytes() <= sizeof(std::uint64_t) && ~mask != 0 ? 0 : mask;
}

void Probes::observe(const InlineAccess& access, Span span, const CoreChecker::Target& target) {
  if (has(access, InlineAccess::kMayOverrun)) span.bytes = std::min(span.bytes, kSurelyUsedBytes);
  checker_.observe_inline(use_of(access), span, target);
}

std::uint64_t Probes::access(const InlineAccess& access, const void* base, const void* address,
                             std::uint64_t bytes, std::uint64_t unset) {
  if (bytes == 0) return 0;
  if (!open_.empty()) flush_logs();
  is_sweeping_ ? checker_.tracer().bound_memory() : checker_.tracer().settle();

  const Range range{address_of(address), address_of(address) + bytes};
  if (holds(stack(), range) && space_of(access, nullptr) == chip::Space::kGlobal) {
    open(access, nullptr, range);
    return 0;
  }
  const Buffer* const buffer = locate(base, address);
  if (!admit(access, buffer, address, bytes)) return 0;
  const CoreChecker::Target target = checker_.target_for(*buffer);
  const bool writes = has(access, InlineAccess::kWrites);
  if (!writes) unset = unset_mask(access, range, target);
  if (holds(range_of(*buffer), {range.begin, range.begin + 1}))
    observe(access, {range.begin, range.within(range_of(*buffer)).bytes()}, target);

  if (unset == 0) {
    open(access, buffer, range);
  } else if (writes && target.shadow != nullptr) {
    isa::for_each_piece({64, 1, 1, true, {unset}}, [&](const isa::Piece& piece) {
      const Range part{range.begin + ceil_div(piece.first * bytes, 64),
                       range.begin + ((piece.first + piece.count) * bytes / 64)};
      if (!part.empty()) target.shadow->unset(part, origin_);
    });
    close_all();
  }
  return writes ? 0 : unset;
}

void Probes::open(const InlineAccess& access, const Buffer* buffer, Range bytes) {
  std::unique_ptr<Window>& window = windows_[access.probe];
  if (!window) window = std::make_unique_for_overwrite<Window>();
  window->reach = window->is_open ? std::min(window->reach * 16, kLongestReach) : kShortestReach;

  Range range = stack();
  if (buffer != nullptr) {
    if (buffer->banks > 1) return;
    const bool writes = has(access, InlineAccess::kWrites);
    const std::uint64_t reach = writes ? kLongestReach : window->reach;
    range =
        range_of(*buffer).within({bytes.begin - std::min(reach, bytes.begin), bytes.end + reach});
    const Shadow* const shadow = checker_.target_for(*buffer).shadow;
    if (!writes && shadow != nullptr && !range.empty())
      range = shadow->set_around(bytes.begin, range);
  }
  if (!holds(range, bytes)) return;

  window->access = &access;
  window->buffer = buffer != nullptr ? std::optional(*buffer) : std::nullopt;
  if (!std::exchange(window->is_open, true)) open_.push_back(access.probe);
  window->idle = 0;
  probes_[access.probe] = {range.begin, range.bytes() - bytes.bytes() + 1, bytes.bytes(),
                           window->log.data(), window->log.data() + kLogLength};
}

void Probes::close_all() {
  for (const std::size_t index : open_) {
    probes_[index] = {};
    windows_[index]->is_open = false;
  }
  open_.clear();
}

void Probes::flush_logs() {
  // Closing the probes that have fallen idle keeps this quick.
  constexpr std::uint8_t kPatience = 8;
  std::erase_if(open_, [&](std::size_t index) {
    Window& window = *windows_[index];
    isa::Probe& probe = probes_[index];
    if (probe.next != window.log.data()) {
      if (window.buffer) flush_log(window, probe);
      probe.next = window.log.data();
      window.idle = 0;
    } else if (++window.idle > kPatience + open_.size()) {
      probe = {};
      window.is_open = false;
    }
    return !window.is_open;
  });
}

void Probes::flush_log(const Window& window, const isa::Probe& probe) {
  const CoreChecker::Target target = checker_.target_for(*window.buffer);
  // Spans this short cost more than a list of addresses.
  constexpr std::size_t kShortestSpan = 16;
  std::size_t allowance = 4;
  for (std::span<const std::uintptr_t> left(window.log.data(), probe.next); !left.empty();) {
    const std::uintptr_t step = left.size() > 1 ? left[1] - left[0] : 0;
    std::size_t count = 1;
    while (count < left.size() && left[count] - left[count - 1] == step) ++count;
    allowance += count / kShortestSpan;
    if (count < kShortestSpan && allowance-- == 0 && left.size() >= kShortestSpan) {
      const std::uint64_t bytes = has(*window.access, InlineAccess::kMayOverrun) ? 1 : probe.bytes;
      return checker_.observe_scatter(use_of(*window.access), left, bytes,
                                      {probe.begin, probe.begin + probe.starts - 1 + probe.bytes},
                                      target);
    }
    isa::Repeat repeat{count, static_cast<std::int64_t>(step)};
    for_each_span({left[0], probe.bytes}, {&repeat, 1},
                  [&](const Span& span) { observe(*window.access, span, target); });
    left = left.subspan(count);
  }
}

bool Probes::sweep(std::span<const isa::Sweep> sweeps) {
  flush();
  checker_.tracer().settle();
  const auto is_empty = [](const isa::Sweep& sweep) {
    return sweep.bytes == 0 || std::ranges::count(sweep.levels, 0, &isa::Repeat::count) > 0;
  };
  const auto spans_of = [](const isa::Sweep& sweep, std::uint64_t bytes, const auto& visitor) {
    std::array levels = std::to_array(sweep.levels);
    for_each_span({address_of(sweep.first), bytes}, levels, visitor);
  };

  for (const isa::Sweep& sweep : sweeps) {
    if (is_empty(sweep)) continue;
    const InlineAccess& access = *sweep.access;
    const Range frames = stack();
    const Buffer on_stack{reinterpret_cast<char*>(frames.begin), frames.bytes(),
                          chip::Space::kGlobal};
    const Buffer* const buffer =
        on_stack.is_near(sweep.first) ? &on_stack : locate(sweep.base, sweep.first);
    if (buffer == nullptr || buffer->freed || buffer->banks > 1 ||
        buffer->space != space_of(access, buffer) ||
        (buffer->space == chip::Space::kShared && core_->launch().grid.cores == 1))
      return false;
    Extent extent(*buffer, sweep.first, sweep.bytes);
    std::uint64_t steps = address_of(sweep.first);
    for (const isa::Repeat& level : sweep.levels) {
      extent.repeat(level);
      if (level.count > 1) steps |= level.stride;
    }
    if (!extent.fits(buffer->bytes) || steps % access.alignment != 0) return false;
    if (buffer == &on_stack || has(access, InlineAccess::kWrites)) continue;
    const Shadow* const shadow = checker_.target_for(*buffer).shadow;
    bool is_set = true;
    if (shadow != nullptr)
      spans_of(sweep, sweep.bytes,
               [&](const Span& span) { is_set = is_set && shadow->is_set(span); });
    if (!is_set) return false;
  }

  for (const isa::Sweep& sweep : sweeps) {
    if (is_empty(sweep) || holds(stack(), {address_of(sweep.first), address_of(sweep.first) + 1}))
      continue;
    const CoreChecker::Target target = checker_.target_for(*locate(sweep.base, sweep.first));
    spans_of(
        sweep,
        has(*sweep.access, InlineAccess::kMayOverrun) ? std::min(sweep.bytes, kSurelyUsedBytes)
                                                      : sweep.bytes,
        [&](const Span& span) { checker_.observe_inline(use_of(*sweep.access), span, target); });
  }
  is_sweeping_ = true;
  return true;
}

void Probes::decide(const isa::Site* site, isa::Decision decision) {
  if (std::ranges::count(decided_, site) > 0) return;
  decided_.push_back(site);
  constexpr std::array kUses = {"branches on", "takes an address from", "takes an argument from"};
  report::Finding finding{
      isa::Kind::kUninitialized,
      site,
      fmt::format("{} uninitialised data", kUses.at(static_cast<std::size_t>(decision))),
      {},
      "set that data before it is read"};
  if (origin_ != nullptr) finding.notes.push_back({origin_->site, origin_->text});
  core_->report(std::move(finding));
}

}  // namespace twinpu::check
