// A first RoboMaster strategy. It feels its way to the centre, and gets lost in a maze.
// The editor's Reference lists all that it can see and do, as does Common/RoboMaster.h.
// GAME = "robomaster"
#include <cmath>

#include "Common/RoboMaster.h"

using namespace GameWorld::RoboMaster;

namespace Client {
namespace Strategy {

class Player {
public:
    // Called 20 times a second, for one robot or for a whole team.
    void Move(IWorld* world) {
        const Rules& rules = world->Rules();
        for (const Robot& robot : world->Mine()) {
            // This wastes bullets on enemies that are far away: mend that!
            world->Attack(robot);
            if (robot.InCentre && robot.Bullets > 0) continue;
            const Point goal = robot.Bullets > 0 ? rules.Centre : rules.Reload;

            // Of the ways that are open for a few steps, take the one nearest to the goal's.
            const double wanted = robot.AngleTo(goal), reach = 2 * rules.Radius;
            Point ahead;
            for (int step = 0; step < 24; ++step) {
                const double angle = robot.Angle + (wanted + (step + 1) / 2 * (step % 2 ? 0.26 : -0.26));
                ahead = {robot.X + reach * std::cos(angle), robot.Y + reach * std::sin(angle)};
                bool isCrowded = false;
                for (const Robot& other : world->Units()) isCrowded |= other.DistanceTo(ahead) < 0.95 * reach;
                if (!isCrowded && world->IsClear(robot, ahead, rules.Radius * 0.8)) break;
            }
            const double turn = robot.AngleTo(ahead);
            world->Drive(robot, std::abs(turn) < 0.4 ? 1 : 0, 2 * turn);
            world->DrawLine(robot, ahead);
        }
    }
};

}  // namespace Strategy
}  // namespace Client
