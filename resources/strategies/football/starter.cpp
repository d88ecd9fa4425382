// A first football strategy. Every robot swings round behind the ball and pushes it at the goal.
// The editor's Reference lists all that it can see and do, as does Common/General.h.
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
            const double detour = std::remainder(me.AngleTo(*goal) - me.AngleTo(*ball), 2 * Pi);
            double turn = me.AngleTo(*ball) - std::clamp(detour, -0.8, 0.8);
            // A robot that noses into a wall sticks to it, so drive along the wall instead.
            const double lane = std::clamp(ball->Y, 1.3 * me.Radius, world->Height() - 1.3 * me.Radius);
            if (lane != ball->Y) turn = me.AngleTo(Point{ball->X, lane});
            const double forward = std::abs(turn) < 0.6 ? 0.5 : 0.0;
            world->Drive(me, forward - 0.5 * turn, forward + 0.5 * turn);
            world->DrawLine(*ball, *goal);
        }
    }
};

}  // namespace Strategy
}  // namespace Client

// What to try next:
// - Aim at where the ball will be, with ball->VX and ball->VY.
// - Back off when a rival stops you. Get between the ball and your own goal first.
// - With `units_per_team: 2`, send only the nearer robot, and let the other guard the goal.
