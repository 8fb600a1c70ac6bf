import java.io.File;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.yarn.api.records.Container;
import org.apache.hadoop.yarn.api.records.ContainerLaunchContext;
import org.apache.hadoop.yarn.api.records.FinalApplicationStatus;
import org.apache.hadoop.yarn.api.records.Priority;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.client.api.AMRMClient;
import org.apache.hadoop.yarn.client.api.AMRMClient.ContainerRequest;
import org.apache.hadoop.yarn.client.api.NMClient;
import org.apache.hadoop.yarn.conf.YarnConfiguration;

/**
 * An ApplicationMaster that runs $WORK in one container on each node that it is given.
 * It unregisters when the file $SIGNALS.finish appears, and exits when $SIGNALS.exit does.
 */
public class Master {
  public static void main(String[] nodes) throws Exception {
    YarnConfiguration configuration = new YarnConfiguration();
    AMRMClient<ContainerRequest> resourceManager = AMRMClient.createAMRMClient();
    NMClient nodeManagers = NMClient.createNMClient();
    resourceManager.init(configuration);
    resourceManager.start();
    nodeManagers.init(configuration);
    nodeManagers.start();
    resourceManager.registerApplicationMaster("localhost", -1, "");

    ContainerRequest[] requests = new ContainerRequest[nodes.length];
    for (int index = 0; index < nodes.length; index++) {
      String[] node = {nodes[index]};
      requests[index] =
          new ContainerRequest(Resource.newInstance(256, 1), node, null, Priority.newInstance(index), false);
      resourceManager.addContainerRequest(requests[index]);
    }

    List<String> command = List.of(System.getenv("WORK") + " 1><LOG_DIR>/stdout 2><LOG_DIR>/stderr");
    while (!isSignalled("finish")) {
      for (Container container : resourceManager.allocate(0.4f).getAllocatedContainers()) {
        resourceManager.removeContainerRequest(requests[container.getPriority().getPriority()]);
        nodeManagers.startContainer(
            container, ContainerLaunchContext.newInstance(Map.of(), Map.of(), command, null, null, null));
      }
      Thread.sleep(500);
    }
    resourceManager.unregisterApplicationMaster(FinalApplicationStatus.SUCCEEDED, "", "");
    while (!isSignalled("exit")) Thread.sleep(200);
    System.exit(0);
  }

  private static boolean isSignalled(String signal) {
    return new File(System.getenv("SIGNALS") + "." + signal).exists();
  }
}
