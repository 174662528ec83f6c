#include "twinpu/check/ledger.h"

#include <ranges>

#include "twinpu/check/host_memory.h"
#include "twinpu/check/wording.h"

namespace twinpu::check {
namespace {

std::uint64_t cluster_of(const machine::Buffer& buffer, const machine::Core& core) {
  return number_of({core.place().gang, buffer.cluster.value_or(core.place().cluster), 0},
                   core.launch().grid);
}

std::shared_ptr<Shadow> shadow_of_variable(const machine::Buffer& buffer,
                                           const isa::Kernel& kernel) {
  const bool is_initialised = std::ranges::any_of(
      std::span(kernel.objects, kernel.object_count), [&](const isa::Object& object) {
        return object.site == buffer.site && object.contents != nullptr;
      });
  return is_initialised ? nullptr : std::make_shared<Shadow>(range_of(buffer));
}

}  // namespace

Zone& Ledger::zone_for(machine::Core& core, const machine::Buffer& buffer) {
  const bool is_global = buffer.space == chip::Space::kGlobal;
  const std::lock_guard lock(mutex_);
  const auto [entry, is_new] =
      zones_.try_emplace({is_global ? kDevice : cluster_of(buffer, core), buffer.begin});
  if (is_new) {
    entry->second.buffer = buffer;
    entry->second.shadow = is_global ? shadow_of_allocation(buffer.begin)
                                     : shadow_of_variable(buffer, core.launch().kernel);
    if (is_global && entry->second.shadow) entry->second.shadow->survey(range_of(buffer));
  }
  return entry->second;
}

void Ledger::commit(const machine::Launch& launch, std::vector<Entry>& entries,
                    std::vector<Passage>& passages) {
  if (entries.empty() && passages.empty()) return;
  const std::lock_guard lock(mutex_);
  for (auto& [zone, trace] : entries) {
    bytes_ += trace.memory_bytes();
    if (trace.writes) zone->is_written.store(true, std::memory_order_relaxed);
    zone->traces.push_back(std::move(trace));
  }
  for (const Passage& passage : passages) bytes_ += order_.add(passage);
  entries.clear();
  passages.clear();
  if (bytes_ > kMostBytes) make_room(launch);
}

void Ledger::leave(machine::Core& core) {
  const machine::Launch& launch = core.launch();
  if (launch.grid.cores == 1) return;
  const std::uint64_t cores = std::uint64_t{launch.grid.clusters} * launch.grid.cores;
  const std::uint64_t gang = core.place().gang;
  const std::lock_guard lock(mutex_);
  if (++ended_cores_[gang] < cores) return;
  ended_cores_.erase(gang);

  // Its clusters' memory is about to be reused, so this is the last look at what the writes left.
  for (auto entry = zones_.lower_bound({gang * cores, nullptr});
       entry != zones_.end() && entry->first.first / cores == gang; ++entry) {
    Zone& zone = entry->second;
    zone.shadow.reset();
    zone.has_ended = true;
    bytes_ += sizeof zone + (2 * kKiB);
    std::uint64_t looked_at = 0;
    for (Trace& trace : zone.traces | std::views::reverse) {
      if (!trace.writes) continue;
      trace.learn_fate(launch.executor);
      if (looked_at += trace.span.bytes* trace.span.count; looked_at > 2 * zone.buffer.bytes) break;
    }
  }
}

std::vector<Zone*> Ledger::all_zones() {
  std::vector<Zone*> zones;
  zones.reserve(zones_.size());
  for (auto& [key, zone] : zones_) zones.push_back(&zone);
  return zones;
}

void Ledger::make_room(const machine::Launch& launch) {
  for (auto& [key, zone] : zones_) {
    if (zone.is_written) continue;
    for (const Trace& trace : zone.traces) bytes_ -= trace.memory_bytes();
    zone.traces.clear();
  }
  if (bytes_ <= kMostBytes / 2) return;
  // The write that a poll saw may not be here yet.
  if (!has_polling_) races_.search(launch, order_, all_zones(), false);
  for (auto& [key, zone] : zones_) zone.traces.clear();
  std::erase_if(zones_, [](const auto& entry) { return entry.second.has_ended; });
  order_ = {};
  bytes_ = 0;
}

std::vector<report::Finding> Ledger::finish(const machine::Launch& launch) {
  for (const auto& [key, zone] : zones_) {
    if (has_polling_ && zone.is_written) order_.add_flags(zone);
  }
  races_.search(launch, order_, all_zones(), true);
  std::vector<report::Finding> findings = races_.findings();
  caches_.find_shared_lines(launch, has_polling_, findings);
  return findings;
}

Usage Ledger::take_usage() {
  Usage usage;
  for (auto entry = zones_.lower_bound({kDevice, nullptr}); entry != zones_.end(); ++entry) {
    for (const Trace& trace : entry->second.traces) {
      const Span& span = trace.span;  // of a scatter, the first run stands for the rest
      Usage::Use* const last = usage.uses.empty() ? nullptr : &usage.uses.back();
      if (last == nullptr || last->site != trace.site || last->writes != trace.writes ||
          last->span.merge(span, 0) == Span::Merge::kApart)
        usage.uses.push_back({span, trace.site, trace.writes, trace.atomic || trace.polls});
    }
  }
  return usage;
}

}  // namespace twinpu::check
