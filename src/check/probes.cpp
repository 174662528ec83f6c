#include "twinpu/check/probes.h"

#include "twinpu/check/bounds.h"
#include "twinpu/check/wording.h"

namespace twinpu::check {
namespace {

using chip::Space;
using isa::InlineAccess;
using machine::Buffer;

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
  threads_.start(core);
  is_sweeping_ = false;
  origin_ = nullptr;
  is_origin_own_ = false;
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
          .atomic = writes && has(access, InlineAccess::kAtomic),
          .polls = !writes && has(access, InlineAccess::kPolls),
          .is_inline = true,
          .is_cached = core_->running_pipe() == chip::Pipe::kScalar &&
                       !has(access, InlineAccess::kUncached) &&
                       !has(access, InlineAccess::kAtomic)};
}

Range Probes::stack() const {
  const isa::AddressRange frames = core_->stack();
  return {frames.begin, frames.end};
}

bool Probes::is_on_stack(const InlineAccess& access, Range bytes) const {
  const auto space = static_cast<Space>(access.space);
  return stack().holds(bytes) && (space == Space::kRegister || space == Space::kGlobal);
}

const Buffer* Probes::locate(const void* base, const void* address) {
  machine::MemoryMap& memory = core_->memory();
  const Buffer* const found = memory.find({{address}});
  // The buffers of a pool touch, so only the base tells which of them is meant.
  const bool is_plain = found != nullptr && found->margin != 0 &&
                        range_of(*found).holds({address_of(address), address_of(address) + 1});
  if (is_plain || base == address) return found;
  const Buffer* const meant = memory.find({{base}});
  return meant != nullptr ? meant : memory.find({{address}});
}

std::optional<report::Finding> Probes::find_misuse(const InlineAccess& access, const Buffer* buffer,
                                                   Range bytes) const {
  const bool writes = has(access, InlineAccess::kWrites);
  if (buffer != nullptr && buffer->space == Space::kShared && core_->launch().grid.cores == 1) {
    return report::Finding{isa::Kind::kAddressSpace, access.site,
                           fmt::format("{} {}, which only a launch of whole clusters has",
                                       verb(writes), describe(*buffer, core_->launch().chip))};
  }
  auto space = static_cast<Space>(access.space);
  if (space == Space::kRegister) space = buffer != nullptr ? buffer->space : Space::kGlobal;
  const isa::Pointer start{reinterpret_cast<const void*>(bytes.begin), space,
                           static_cast<std::uint16_t>(access.alignment)};
  const Buffer whole =
      has(access, InlineAccess::kMayOverrun) ? core_->memory().whole(space) : Buffer{};
  return find_bad_access({{start, bytes.bytes()}, writes},
                         whole.is_near(start.address) ? &whole : buffer, *core_, access.site);
}

// Working programs store a whole register at the end of their last buffer, which harms nothing.
bool Probes::spills(const InlineAccess& access, const Buffer* buffer, Range bytes) const {
  return has(access, InlineAccess::kWrites) && core_->running_pipe() == chip::Pipe::kVector &&
         buffer != nullptr && buffer->space == static_cast<Space>(access.space) &&
         bytes.begin >= range_of(*buffer).begin && bytes.end > range_of(*buffer).end &&
         core_->memory().is_free_after(*buffer, reinterpret_cast<const char*>(bytes.end));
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

std::string Probes::memoryless_fix() const {
  return is_origin_own_ ? core_->launch().naming.memoryless_fix(core_->place()) : "";
}

void Probes::catch_up() {
  if (!open_.empty()) flush_logs(/*wakes=*/false);
  // The stores of a sweep are announced before they are made.
  is_sweeping_ ? checker_.tracer().bound_memory() : checker_.tracer().settle();
}

std::uint64_t Probes::access(const InlineAccess& access, const void* base, const void* address,
                             std::uint64_t bytes, std::uint64_t unset) {
  if (bytes == 0) return 0;
  const Range range{address_of(address), address_of(address) + bytes};
  if (const Window* window = threads_.is_watching() && unset == 0 ? log(access, range) : nullptr) {
    if (window->buffer.bytes > 0) watch(access, range, window->buffer);
    return 0;
  }
  catch_up();
  if (is_on_stack(access, range)) {
    open(access, nullptr, range, bytes);
    return 0;
  }
  const Buffer* const buffer = locate(base, address);
  if (std::optional<report::Finding> finding = find_misuse(access, buffer, range)) {
    if (finding->kind == isa::Kind::kOutOfBounds && spills(access, buffer, range)) {
      finding->only_warns = true;
      core_->report(std::move(*finding));
      const Range inside = range.within(range_of(*buffer));
      return inside.empty() ? 0 : this->access(access, base, address, inside.bytes(), 0);
    }
    if (const std::string fix = memoryless_fix(); !fix.empty()) finding->fix = fix;
    if (!report::is_suppressed(*finding)) throw report::Stop(std::move(*finding));
    return 0;
  }
  if (buffer == nullptr) return 0;  // a load that may overrun, between buffers

  const CoreChecker::Target target = checker_.target_for(*buffer);
  const bool writes = has(access, InlineAccess::kWrites);
  if (!writes) unset = unset_mask(access, range, target);
  if (!writes && unset != 0) is_origin_own_ = target.zone == nullptr;
  const Span used{range.begin, used_bytes(access, bytes)};
  if (range_of(*buffer).holds(used.extent())) checker_.observe_inline(use_of(access), used, target);
  if (threads_.is_watching()) watch(access, range, *buffer);

  if (unset == 0) {
    open(access, buffer, range, bytes);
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

void Probes::watch(const InlineAccess& access, Range bytes, const Buffer& buffer) {
  if (!core_->is_in_thread()) return;
  threads_.observe(use_of(access), bytes, buffer);
  if (threads_.is_watching()) return;
  flush_logs(/*wakes=*/false);
  close_all();
}

void Probes::on_threads(const machine::ThreadEvent& event) {
  const bool was_watching = threads_.is_watching();
  threads_.on_event(event);
  const bool changes = was_watching != threads_.is_watching();
  if (changes || event.kind == machine::ThreadEvent::kPause ||
      (event.kind == machine::ThreadEvent::kEnd && core_->launch().grid.blocks_per_gang == 1))
    flush();
  if (changes) close_all();
}

void Probes::decide(const isa::Site* site, isa::Decision decision) {
  if (std::ranges::count(decided_, site) > 0) return;
  decided_.push_back(site);
  // Working kernels let such a core decide things that then have no effect there.
  if (!memoryless_fix().empty()) return;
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
