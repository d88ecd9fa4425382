// Tours the field with the helpers, and prints their answers. Its twins must print the same.
#include <cstdio>

#include "Common/IWorld.h"

using namespace GameWorld::Strategy;

namespace Client::Strategy {

// A place on the field, or a little off it.
Point Place(IWorld* world, int number) {
    return {(number * 7 % 23 / 20.0 - 0.05) * world->Width(), (number * 5 % 13 / 12.0) * world->Height()};
}

struct Player {
    void Move(IWorld* world) {
        const auto& me = world->Me();
        const int leg = world->Tick() / 100 + 1;
        bool isDone = world->DriveTo(me, Place(world, leg));
        if (world->Tick() % 100 >= 75) isDone = world->TurnTo(me, Place(world, leg + 3));
        const Point probe = Place(world, world->Tick());
        if (world->Tick() % 7 != 0) return;
        const auto path = world->Path(me, probe);
        const int sight = 2 * world->LineOfSight(me, probe) + world->LineOfSight(me, probe, 0.05);
        double sum = 0;
        for (const Point point : path) sum += point.X + 2 * point.Y;
        std::printf("answer %d %d %d %.0f\n", isDone, sight, static_cast<int>(path.size()), std::floor(1e9 * sum));
    }
};

}  // namespace Client::Strategy
