#include "runtime/scratch.hpp"

#include "runtime/errors.hpp"
#include "runtime/faults.hpp"

namespace plesio {

std::size_t Workspace::bytes() const {
  std::size_t total = nested_ ? nested_->bytes() : 0;
  for (const Block& block : blocks_) total += block.bytes;
  return total;
}

namespace detail {

Scratch::Scratch(const Device& device, Workspace* workspace)
    : device_(device), workspace_(workspace != nullptr ? workspace : &own_) {
  const DeviceTraits& traits = device.traits();
  if (workspace_->bytes() != 0 && workspace_->memory_space_ != traits.memory_space) {
    fail(traits.call, "the workspace holds memory in ", workspace_->memory_space_,
         " but this call needs it in ", traits.memory_space, "; give each its own workspace");
  }
  workspace_->memory_space_ = traits.memory_space;
  if (workspace_->mailbox_) workspace_->mailbox_->deliver(traits.call);
}

const Mailbox& Scratch::mailbox() {
  if (!workspace_->mailbox_) workspace_->mailbox_ = std::make_shared<Mailbox>(device_);
  return *workspace_->mailbox_;
}

Workspace& Scratch::nested() {
  if (!workspace_->nested_)
    workspace_->nested_ = std::make_unique<Workspace>(workspace_->allocator_);
  workspace_->nested_->set_cap(workspace_->cap());
  return *workspace_->nested_;
}

Scratch::~Scratch() {
  if (own_.bytes() == 0) return;
  try {
    device_.wait();
  } catch (const std::exception&) {
    // A device's failure is sticky: the caller's next call or fence reports it.
  }
}

void Scratch::trim() {
  device_.wait();
  workspace_->blocks_.resize(blocks_used_);
}

void* Scratch::next_block(std::size_t bytes) {
  if (bytes == 0) return nullptr;
  if (blocks_used_ == workspace_->blocks_.size()) workspace_->blocks_.emplace_back();
  Workspace::Block& block = workspace_->blocks_[blocks_used_++];
  if (block.bytes < bytes) {
    const std::size_t size = grown(block.bytes, bytes);
    if (block.memory) device_.wait();
    block = {};  // Freed first: the old and the new block may not fit side by side.
    block = {device_.allocate(workspace_->allocator_, size, "plesio::workspace"), size};
  }
  return block.memory.get();
}

}  // namespace detail
}  // namespace plesio
