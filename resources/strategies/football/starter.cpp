// A first football strategy. Every robot swings round behind the ball and pushes it at the goal.
// Common/General.h lists all that it can see and do.
// GAME = "football"
#include <algorithm>
#include <cmath>

#include "Common/General.h"

using namespace GameWorld::General;

namespace Client {
namespace Strategy {

class Player {
public:
    // Called 50 times a second, for the whole team.
    void Move(IWorld* world) {
        const auto ball = world->Ball();
        const auto goal = world->Zone("goal", 1 - world->Team());
        if (!ball || !goal) return;
        for (const Robot& me : world->Mine()) {
            // To send the ball to the left, aim to the right of it.
            double detour = std::remainder(me.AngleTo(*goal) - me.AngleTo(*ball), 2 * Pi);
            if (std::min(ball->Y, world->Height() - ball->Y) < 1.5 * me.Radius) {
                detour = 0;  // Beside a wall there is no room for that.
            }
            const double turn = me.AngleTo(*ball) - std::clamp(detour, -0.8, 0.8);
            const double forward = std::abs(turn) < 0.6 ? 0.6 : 0.0;
            world->Drive(me, forward - 0.5 * turn, forward + 0.5 * turn);
            world->DrawLine(*ball, *goal);
        }
    }
};

}  // namespace Strategy
}  // namespace Client

// What to try next:
// - Aim at where the ball will be, with ball->VX and ball->VY.
// - Back off when a wall or a rival stops you. Get between the ball and your own goal first.
// - With `units_per_team: 2`, send only the nearer robot, and let the other guard the goal.
