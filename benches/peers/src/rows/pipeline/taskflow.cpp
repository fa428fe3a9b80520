// The Taskflow contender of rows 12-15. Its nodes do what `Workload` in dag.rs does.
//
//   g++ -std=c++20 -O2 -pthread -I TASKFLOW/include taskflow.cpp -o taskflow-peer
//
// Arguments: `run` or `corun`, threads, warm-up frames, timed frames, and the pause in µs.
// Input: the number of nodes; for each, its cost in ns and its counted predecessors; then one
// character for each sample. Output: for each sample, its time in ns and the checksum.

#include <chrono>
#include <cstdint>
#include <deque>
#include <iostream>
#include <mutex>
#include <string>
#include <taskflow/taskflow.hpp>
#include <thread>
#include <vector>

using Clock = std::chrono::steady_clock;

struct alignas(128) Runs {
  uint64_t count = 0;
};
std::deque<Runs> all_runs;
std::mutex all_runs_lock;
thread_local Runs* runs = nullptr;

struct Slot {
  std::chrono::nanoseconds cost;
  uint64_t value = 0;
  std::vector<size_t> after;
};

int main(int argc, char** argv) {
  if (argc != 6) {
    std::cerr << "usage: taskflow-peer run|corun THREADS WARM_UP FRAMES PAUSE\n";
    return 2;
  }
  const bool corun = std::string(argv[1]) == "corun";
  const int warm_up = std::stoi(argv[3]), frames = std::stoi(argv[4]);
  const std::chrono::microseconds pause(std::stoi(argv[5]));

  size_t nodes;
  std::cin >> nodes;
  std::vector<Slot> slots(nodes);
  bool is_checked = true;
  tf::Taskflow graph;
  std::vector<tf::Task> tasks;
  for (Slot& slot : slots) {
    size_t cost, count;
    std::cin >> cost >> count;
    slot.cost = std::chrono::nanoseconds(cost);
    slot.after.resize(count);
    tasks.push_back(graph.emplace([&slot, &slots, &is_checked] {
      if (slot.cost.count() > 0) {
        for (auto end = Clock::now() + slot.cost; Clock::now() < end;) {
        }
      }
      if (!runs) {
        std::lock_guard guard(all_runs_lock);
        runs = &all_runs.emplace_back();
      }
      runs->count += 1;
      if (is_checked) {
        slot.value = 1;
        for (size_t earlier : slot.after) slot.value += slots[earlier].value;
      }
    }));
    for (size_t& earlier : slot.after) {
      std::cin >> earlier;
      tasks[earlier].precede(tasks.back());
    }
  }

  tf::Executor executor(std::stoi(argv[2]));
  executor.run(graph).wait();
  is_checked = false;

  auto frame = [&] { corun ? executor.corun(graph) : executor.run(graph).wait(); };
  auto timed = [&](int count) {
    auto start = Clock::now();
    for (int i = 0; i < count; i++) frame();
    return Clock::now() - start;
  };
  auto sample = [&] {
    std::this_thread::sleep_for(std::chrono::milliseconds(1));  // `SETTLE` in mod.rs.
    timed(warm_up);
    if (pause.count() == 0) return timed(frames);
    Clock::duration time{};
    for (int i = 0; i < frames; i++) {
      std::this_thread::sleep_for(pause);
      time += timed(1);
    }
    return time;
  };
  for (char request; std::cin >> request;) {
    std::chrono::nanoseconds time = corun ? executor.async(sample).get() : sample();
    uint64_t checksum = 0;
    for (const Runs& thread : all_runs) checksum += thread.count;
    for (const Slot& slot : slots) checksum = checksum * 31 + slot.value;
    std::cout << time.count() << ' ' << checksum << std::endl;
  }
}
