// How a measured process takes turns with the other side of `gpuwork ab`.
//
// For each turn it connects to the supervisor's socket, sends a TurnRequest and waits for a TurnGrant. The two may be
// of different releases, so the layouts never change.
#pragma once

#include <sys/un.h>

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace gpuwork::journal {

/// The socket's path. Without it, a process never pauses.
inline constexpr const char* kTurnsVariable = "GPUWORK_TURNS";

struct TurnRequest {
  std::int32_t pid = 0, cpu = 0;
  std::uint32_t row = 0;  ///< A checksum of the benchmark's name; 0 in a recorded program.
  std::int32_t wants_more = 0;
};

struct TurnGrant {
  std::int32_t cpu = -1;  ///< Where the other side ran, if it is in the same row.
  std::int32_t other_wants_more = 0;
};

/// None if the path is too long for a socket.
std::optional<sockaddr_un> socket_address(std::string_view path);

class TurnClient {
 public:
  /// None if nobody asks this process to take turns.
  static std::optional<TurnClient> from_environment();

  /// Lets the other side run, so the GPU should be idle. Returns, on the other side's core, whether to stay in the row
  /// for its sake.
  [[nodiscard]] bool pass(std::string_view row, bool wants_more) const;
  [[nodiscard]] bool in_first_round() const { return in_first_round_; }

 private:
  TurnClient(const sockaddr_un& address, bool in_first_round) : address_(address), in_first_round_(in_first_round) {}

  sockaddr_un address_;
  bool in_first_round_;
};

}  // namespace gpuwork::journal
