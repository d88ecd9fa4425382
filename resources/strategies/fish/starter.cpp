// A first fish strategy. It pushes the nearest ball at its target, and knows nothing of walls.
// The editor's Reference lists all that it can see and do, as does Common/Fish.h.
// GAME = "fish"
#include <algorithm>
#include <cmath>

#include "Common/Fish.h"

using namespace GameWorld::Pool;

namespace Client {
namespace Strategy {

class Player {
public:
    // Called 10 times a second, for the whole team.
    void Move(IWorld* world) {
        for (const Fish& fish : world->Mine()) {
            // All chase a ball, even one that is home already: mend that!
            Ball ball = world->Balls()[0];
            for (const Ball& other : world->Balls()) {
                if (fish.DistanceTo(other) < fish.DistanceTo(ball)) ball = other;
            }

            // To send the ball to the left, aim a little to the right of it.
            const double detour = std::remainder(fish.AngleTo(world->Target()) - fish.AngleTo(ball), 2 * Pi);
            const double turn = fish.AngleTo(ball) - std::clamp(0.4 * detour, -0.5, 0.5);

            // A fish turns slowly, so it turns most tightly in a low gear.
            const int speed = std::abs(turn) > 0.8 ? 1 : fish.DistanceTo(ball) < 0.4 ? 3 : 10;
            world->Swim(fish, speed, world->TurnGear(1.5 * turn));
            world->DrawLine(fish, ball);
        }
    }
};

}  // namespace Strategy
}  // namespace Client
