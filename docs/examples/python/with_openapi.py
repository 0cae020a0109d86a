# CONIFER_TOKEN=pk_… python with_openapi.py http://127.0.0.1:7420 https://example.com
# It needs the client that generator.yaml describes.
import os
import sys

from conifer_client import AuthenticatedClient, models
from conifer_client.api.page_tools import post_computers_computer_v1_sessions_session_page as page_tool
from conifer_client.api.sessions import post_computers_computer_sessions as create_session

base_url, address = sys.argv[1:]
with AuthenticatedClient(base_url, token=os.environ["CONIFER_TOKEN"]) as client:
    session = create_session.sync("work", client=client, body=models.PostComputersComputerSessionsBody()).session
    navigate = models.PostComputersComputerV1SessionsSessionPageBodyType0(action="navigate", url=address)
    print(page_tool.sync("work", session.name, client=client, body=navigate).text)
