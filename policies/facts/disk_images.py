"""Whether the image that a disk was made from is the one that the program names, as the provider decides it."""

import re

_LINK = r"https://[^/]+/compute/\w+/projects/([^/]+)/global/images/([\w-]+)"
_NAMED = (
    r"(?:.*/)?projects/(?P<project>[^/]+)/global/images/(?:family/(?P<family>[\w-]+)|(?P<image>[\w-]+))",
    r"(?:global/images/)?family/(?P<family>[\w-]+)",
    r"global/images/(?P<image>[\w-]+)",
    r"(?:(?P<project>[^/]+)/)?(?P<family>(?P<image>[\w-]*))",
)
_PUBLIC_PROJECTS = {
    **{name: f"{name}-cloud" for name in ("centos", "coreos", "debian", "rhel", "windows", "windows-sql")},
    "ubuntu": "ubuntu-os-cloud",
}
# Not every release knows these, or how their images are named.
_UNSETTLED_PROJECTS = ("fedora-coreos", "opensuse", "rocky-linux", "sles")
_UNSETTLED_FAMILIES = ("fedora-", "sles-", "sql-")
_PROCESSOR = r"-(?:amd|arm)64"


def is_same_image(deployed: str, asked: str) -> bool | None:
    """GCP returns an image's full link, even for a family. None where the provider's answer is not known."""
    link, named = re.match(_LINK, deployed), next(filter(None, (re.fullmatch(form, asked) for form in _NAMED)), None)
    if not link or not named:
        return False
    project, family, image = (named.groupdict().get(part) for part in ("project", "family", "image"))
    if project and _PUBLIC_PROJECTS.get(project, project) != link[1]:
        return None if project in _UNSETTLED_PROJECTS else False
    return image == link[2] or (family is not None and _is_of_family(link[2], family))


def _is_of_family(image: str, family: str) -> bool | None:
    """The provider does not ask GCP: it goes by the two names."""
    processors = {"".join(re.findall(_PROCESSOR, name)) for name in (image, family)}
    if re.sub(_PROCESSOR, "", family) in image:
        return len(processors) == 1
    if ubuntu := re.match(r"ubuntu-(?:minimal-)?\d+", image):
        return family == f"{ubuntu[0]}-lts{''.join(re.findall(_PROCESSOR, image))}"
    if cos := re.match(r"cos-\d+-", image):
        return family == f"{cos[0]}lts"
    if family.replace("windows-", "windows-server-", 1) in image.replace("-dc-", "-", 1):
        return True
    return None if family.startswith(_UNSETTLED_FAMILIES) else False
