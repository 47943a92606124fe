#include "runtime/faults.hpp"

#include <atomic>
#include <mutex>
#include <set>

#include "runtime/arrays.hpp"
#include "runtime/errors.hpp"

namespace plesio::detail {
namespace {

struct OpenMailboxes {
  std::mutex mutex;
  std::set<Mailbox::Letter*> letters;
};

OpenMailboxes& open_mailboxes() {
  static auto* boxes = new OpenMailboxes;  // Never destroyed: a static workspace may outlive it.
  return *boxes;
}

int32_t take_faults(Mailbox::Letter& letter) {
  const std::atomic_ref faults(letter.faults);
  return faults.load() == 0 ? 0 : faults.exchange(0);
}

}  // namespace

std::string causes_of(int32_t faults) {
  std::string causes;
  for (auto rest = static_cast<uint32_t>(faults & (2 * last_fault - 1)); rest != 0;
       rest &= rest - 1) {
    causes +=
        (causes.empty() ? "" : "; also, ") + std::string(cause_of(static_cast<int32_t>(rest)));
  }
  return causes.empty() ? cause_of(0) : causes;
}

Mailbox::Mailbox(const Device& device)
    : memory_(device.allocate(device.pinned_allocator(), sizeof(Letter), "plesio::mailbox")) {
  *letter() = {};
  const std::scoped_lock lock(open_mailboxes().mutex);
  open_mailboxes().letters.insert(letter());
}

Mailbox::~Mailbox() {
  const std::scoped_lock lock(open_mailboxes().mutex);
  open_mailboxes().letters.erase(letter());
}

void Mailbox::deliver(const char* call) const {
  if (const int32_t faults = take_faults(*letter()); faults != 0) {
    fail(call, "an earlier call on this workspace had bad input: ", causes_of(faults),
         faults == bad_shapes ? "; see shape " + std::to_string(letter()->shape) : "");
  }
}

void check_status(const Device& device, const Array& status) {
  if (status.data == nullptr) return;  // Results that no search has filled.
  require_status(device.traits(), status);
  const int32_t faults = device.read(static_cast<const int32_t*>(status.data));
  if (faults == 0) return;
  device.clear(status.data, sizeof faults);
  const std::scoped_lock lock(open_mailboxes().mutex);
  for (Mailbox::Letter* letter : open_mailboxes().letters) {
    if (letter->status == status.data) take_faults(*letter);
  }
  fail(device.traits().call, causes_of(faults));
}

}  // namespace plesio::detail
