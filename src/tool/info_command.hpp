#pragma once

namespace plesio::tool {

/// `plesio info`.
struct InfoCommand {};

void run(const InfoCommand& command);

}  // namespace plesio::tool
