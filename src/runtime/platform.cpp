#include "twinpu/runtime/platform.h"

#include <boost/algorithm/string/classification.hpp>
#include <boost/algorithm/string/split.hpp>
#include <boost/algorithm/string/trim.hpp>
#include <set>

#include "twinpu/base/log.h"
#include "twinpu/base/settings.h"
#include "twinpu/runtime/allocation.h"
#include "twinpu/runtime/process.h"

namespace twinpu::runtime {
namespace {

// The list ends at the first entry that names no new device, so "" and "-1" hide them all.
unsigned count_visible(const char* variable) {
  const unsigned installed = settings().devices;
  const std::optional<std::string> list = environment(variable);
  if (!list) return installed;

  std::vector<std::string> entries;
  boost::split(entries, *list, boost::is_any_of(","));
  std::set<unsigned> seen;
  for (const std::string& entry : entries) {
    const std::optional<unsigned> index = parse_unsigned(boost::trim_copy(entry));
    if (index && *index < installed && seen.insert(*index).second) continue;
    if (!entry.empty() && entry != "-1") {
      log(LogLevel::kWarning,
          fmt::format("{}='{}': the list ends at '{}', which is not another of the devices 0 to {} "
                      "(TWINPU_DEVICES sets how many there are)",
                      variable, *list, entry, installed - 1));
    }
    break;
  }
  return seen.size();
}

}  // namespace

Platform& Platform::create(std::string_view language, const char* visible_variable,
                           const Vocabulary& vocabulary) {
  auto* const platform = new Platform(language, visible_variable, vocabulary);
  while (!newest_.compare_exchange_weak(platform->older_, platform)) {
  }
  before_exit([platform] { platform->drain(nullptr); });
  return *platform;
}

Platform::Platform(std::string_view language, const char* visible_variable,
                   const Vocabulary& vocabulary)
    : visible_variable_(visible_variable) {
  const chip::Chip& chip = program_chip(language);
  for (unsigned left = count_visible(visible_variable); left > 0; --left) {
    devices_.push_back(std::make_unique<Device>(chip, vocabulary));
  }
}

Device& Platform::device(int index) const {
  if (devices_.empty())
    throw Error(Status::kNoDevice, "{} leaves no device visible", visible_variable_);
  if (index < 0 || index >= device_count()) {
    throw Error(Status::kInvalidDevice,
                "there is no device {}: {} visible (see {} and TWINPU_DEVICES)", index,
                device_count(), visible_variable_);
  }
  return *devices_[index];
}

// The latest are kept even when they are idle, since nothing has waited for their work yet.
void Platform::abandon_queue(const void* handle) {
  std::shared_ptr<Queue> oldest;  // destroyed outside the lock
  const std::lock_guard lock(mutex_);
  abandoned_.push_back(queues_.find(handle));
  abandoned_.back()->abandon();
  queues_.remove(handle);
  if (abandoned_.size() <= kMostAbandoned) return;
  oldest = std::move(abandoned_.front());
  abandoned_.pop_front();
}

std::vector<std::shared_ptr<Queue>> Platform::queues_of(const Device* device) const {
  const std::lock_guard lock(mutex_);
  std::vector<std::shared_ptr<Queue>> queues = queues_.all();
  queues.insert(queues.end(), abandoned_.begin(), abandoned_.end());
  for (const auto& each : devices_) queues.push_back(each->default_queue());
  std::erase_if(queues,
                [&](const auto& queue) { return device != nullptr && &queue->device() != device; });
  return queues;
}

Status Platform::synchronize(const Device& device) const {
  Status result = Status::kOk;
  for (const std::shared_ptr<Queue>& queue : queues_of(&device)) {
    if (const Status status = queue->synchronize(); status != Status::kOk) result = status;
  }
  return result;
}

void Platform::drain(const Device* device) const {
  for (const std::shared_ptr<Queue>& queue : queues_of(device)) queue->drain();
}

void Platform::reset(Device& device) {
  (void)synchronize(device);
  queues_.remove_if([&](const Queue& queue) { return &queue.device() == &device; });
  device.default_queue()->clear_fault();
  release_all(device);
}

}  // namespace twinpu::runtime
