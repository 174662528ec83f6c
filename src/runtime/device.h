#pragma once

#include <memory>

#include "twinpu/backend/device.h"
#include "twinpu/runtime/queue.h"

namespace twinpu::runtime {

// One virtual card.
class Device : Pinned {
 public:
  Device(const chip::Chip& chip, const Vocabulary& vocabulary)
      : chip_(chip),
        vocabulary_(vocabulary),
        backend_(backend::open_device(chip)),
        default_queue_(std::make_shared<Queue>(*this)) {}

  [[nodiscard]] const chip::Chip& chip() const { return chip_; }
  [[nodiscard]] const Vocabulary& vocabulary() const { return vocabulary_; }
  [[nodiscard]] backend::Device& backend() const { return *backend_; }
  [[nodiscard]] const std::shared_ptr<Queue>& default_queue() const { return default_queue_; }

  [[nodiscard]] std::uint64_t total_bytes() const {
    return chip_.memory(chip::Space::kGlobal).bytes;
  }
  [[nodiscard]] std::uint64_t free_bytes() const { return total_bytes() - backend_->used_bytes(); }

 private:
  const chip::Chip& chip_;
  Vocabulary vocabulary_;
  std::unique_ptr<backend::Device> backend_;
  std::shared_ptr<Queue> default_queue_;
};

}  // namespace twinpu::runtime
